// Makes the screen show a view. It redoes only the parts that a change affects, since a pass over
// the paths of a large profile takes a noticeable time.
import { showLegend } from "./colours.js";
import { MARKS, showDetails } from "./details.js";
import { Flame } from "./flame.js";
import { byId, formatCount, formatCountOf, formatPercent } from "./format.js";
import { FrameTree } from "./frames.js";
import { showAdvice, showTotals } from "./heading.js";
import { Model } from "./model.js";
import { chooseMatches, Finder, isPattern } from "./search.js";
import { SourceView } from "./source.js";
import { Table } from "./table.js";
import { NONE } from "./tree.js";

/**
 * @typedef {import("./address.js").View} DisplayedView
 * @typedef {object} Actions What the user's clicks and keys in these parts lead to.
 * @property {(change: Partial<DisplayedView>) => void} step A change that Back undoes.
 * @property {(change: Partial<DisplayedView>) => void} adjust One that joins the last step.
 * @property {(id: string) => void} sortBy
 * @property {() => void} toggleFocus
 */

export class Display {
  /** @param {import("./data.js").Profile} profile @param {import("./columns.js").Column[]} columns
   * @param {DisplayedView} view @param {Actions} actions */
  constructor(profile, columns, view, actions) {
    this.view = view;
    this.actions = actions;
    this.model = new Model(profile, view);
    this.listed = this.model.listedFunctions();
    this.frames = new FrameTree(this.model, view);
    this.finder = new Finder(profile.functions);
    /** @type {import("./search.js").Findings | null} */
    this.findings = null;
    this.isSearching = false;
    /** The function and model whose details are on the screen. */
    this.detailed = { fn: NONE, model: this.model };

    this.showModel(); // The summary's length decides how much room the rest has.
    /** @param {number} chosen */
    const onChoose = (chosen) => actions.adjust({ chosen });
    this.flame = new Flame(this.frames, onChoose,
      (frame) => actions.step({ zoom: frame.path, chosen: frame.fn }));
    this.table = new Table(this.model, columns,
      { onChoose, onEnter: actions.toggleFocus, onSort: actions.sortBy });
    this.source = new SourceView(() => actions.adjust({ source: true }));

    this.showFrames();
    this.search();
    this.showFindings();
  }

  /** @param {DisplayedView} view */
  show(view) {
    const old = this.view;
    /** @param {(keyof DisplayedView)[]} keys */
    const changed = (...keys) => keys.some(
      (key) => JSON.stringify(view[key]) !== JSON.stringify(old[key]));
    this.view = view;
    const isNewModel = changed("time", "threads", "modules");
    if (isNewModel) {
      this.model = new Model(this.model.profile, view);
      this.listed = this.model.listedFunctions();
      this.showModel();
    }
    const isNewGraph = isNewModel || changed("inverted", "flattened", "byThread", "focus");
    if (isNewGraph) {
      this.frames = new FrameTree(this.model, view);
    }
    this.showFrames();
    if (changed("search")) {
      this.search();
    }
    // A pattern's answer comes later, and until then the last one stands.
    if (isNewModel || changed("search", "fullNames", "sort", "reversed")) {
      this.showMatches();
    }
    if (isNewGraph || changed("search", "fullNames", "zoom")) {
      this.findWidestMatch(isNewGraph || !changed("zoom"));
    }
    this.showChosen();
    if (changed("sort", "reversed") && !changed("chosen")) {
      this.table.scrollToTop();
    }
    if (changed("source")) {
      this.source.scrollTo(this.source.hottest);
    }
  }

  showModel() {
    showTotals(this.model);
    showLegend(this.model);
  }

  showFrames() {
    const { flame, frames } = this;
    const { inverted, focus, zoom } = this.view;
    flame.zoomTo(frames, frames.frameAt(zoom));
    showAdvice(frames);
    byId("zoomed").textContent = flame.zoomed !== frames.root
      ? `${flame.zoomed.title}: ${flame.timeOf(flame.zoomed)}`
      : focus === NONE ? ""
        : `${inverted ? "Callers" : "Callees"} of ${this.model.functions[focus].title}`;
  }

  search() {
    const query = this.view.search;
    this.finder.cancel();
    this.isSearching = isPattern(query);
    if (this.isSearching) {
      this.finder.findPattern(query, (findings) => {
        this.findings = findings;
        this.isSearching = false;
        this.showFindings();
      });
    } else {
      this.findings = query ? this.finder.findText(query) : null;
    }
  }

  showFindings() {
    this.showMatches();
    this.findWidestMatch(true);
    this.showChosen();
  }

  /** Lists the functions that the search leaves. */
  showMatches() {
    const { model, findings, view, listed } = this;
    const found = findings && chooseMatches(findings, listed, view.fullNames);
    this.flame.matches = found && found.matches;
    this.table.list(model, found ? listed.filter((fn) => found.matches[fn]) : listed, view);
    byId("matches").setAttribute("aria-busy", String(this.isSearching));
    byId("matches").textContent = this.isSearching ? "Searching…"
      : findings?.problem || (found ? this.describeMatches(found) : "");
    byId("full-names").hidden = !found?.inTitleCount || !found.onlyInNameCount;
    byId("full-names").textContent = `+${formatCount(found?.onlyInNameCount ?? 0)} by full name`;
  }

  /** @param {ReturnType<typeof chooseMatches>} found */
  describeMatches({ matches, inTitleCount, onlyInNameCount }) {
    const { model, table } = this;
    const how = inTitleCount === 0 && onlyInNameCount > 0 ? " by full name" : "";
    const share = formatPercent(model.timeUnder(matches), model.now.whole);
    return `${formatCountOf(table.order.length, "function")}${how}, in ${share} of the time`;
  }

  /** @param {boolean} scrolls Otherwise it only says if there is none. */
  findWidestMatch(scrolls) {
    const { flame, model } = this;
    const hasTime = flame.matches && this.table.order.some(
      (fn) => model.times.total[fn] + model.oldTimes.total[fn] > 0);
    const frame = hasTime ? flame.widestMatch() : null;
    byId("unseen").hidden = !hasTime || frame !== null;
    if (frame && scrolls) {
      flame.putCursorOn(frame);
      flame.bringIntoView(frame.depth);
    }
  }

  /** The function whose details are shown, or NONE. */
  get chosen() {
    const { order } = this.table;
    return this.view.chosen !== NONE ? this.view.chosen
      : order.find((fn) => !MARKS.has(this.model.functions[fn].name)) ?? order[0] ?? NONE;
  }

  showChosen() {
    const { model, chosen, detailed } = this;
    this.flame.chosen = chosen;
    this.flame.draw();
    this.table.reveal(chosen);
    byId("details").classList.toggle("empty", chosen === NONE);
    byId("details").classList.toggle("shows-source", this.view.source);
    if (chosen !== NONE && (chosen !== detailed.fn || model !== detailed.model)) {
      this.detailed = { fn: chosen, model };
      showDetails(model, chosen, (fn) => this.actions.step({ chosen: fn }));
      this.source.show(model, chosen);
    }
  }
}
