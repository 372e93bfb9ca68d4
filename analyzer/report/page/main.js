// Ties the views together: the controls, the keys, and the function that is chosen.
import { columnsFor, describeChange } from "./columns.js";
import { parseProfile } from "./data.js";
import { MARKS, showDetails } from "./details.js";
import { BETTER_HUE, Flame, frameColour, moduleHue, WORSE_HUE } from "./flame.js";
import { byId, element, formatCountOf, formatPercent, formatTime } from "./format.js";
import { Model, NONE } from "./model.js";
import { SourceView } from "./source.js";
import { Table } from "./table.js";

const MOST_LEGEND_ENTRIES = 6;

/** A name matches as text or as a regular expression, so "operator()" and "^duk_" both work.
 * @param {string} query @returns {(name: string) => boolean} */
function matcherFor(query) {
  const text = query.toLowerCase();
  /** @type {RegExp | null} */
  let pattern;
  try {
    pattern = new RegExp(query, "i");
  } catch {
    pattern = null;
  }
  return (name) => Boolean(pattern?.test(name)) || name.toLowerCase().includes(text);
}

/** @param {string} id @param {string} all @param {string[]} names
 * @param {Set<number | null>} used */
function fillFilter(id, all, names, used) {
  const select = /** @type {HTMLSelectElement} */ (byId(id));
  select.add(new Option(all, String(NONE)));
  names.forEach((name, i) => used.has(i) && select.add(new Option(name, String(i))));
  select.hidden = select.length <= 2;
  return select;
}

class Page {
  /** @param {import("./data.js").Profile} profile */
  constructor(profile) {
    /** @param {number} fn */
    const choose = (fn) => this.choose(fn);
    this.model = new Model(profile);
    this.flame = new Flame(this.model, choose, () => this.showZoom());
    this.table = new Table(this.model, columnsFor(this.model), choose, () => this.toggleFocus());
    this.source = new SourceView(this.model);
    this.searchBox = /** @type {HTMLInputElement} */ (byId("search"));
    const busy = new Set(profile.paths.map((path) => path[3]));
    profile.threadCalls.forEach((row) => busy.add(row[1]));
    this.threads = fillFilter("thread", "All threads", profile.threads, busy);
    this.threads.hidden ||= profile.estimated; // only stacks tell whose time it was
    this.modules = fillFilter("module", "All modules", profile.modules,
      new Set(profile.functions.map((fn) => fn.module)));

    document.title = `${profile.program} · arcprof`;
    byId("program").textContent = profile.program;
    byId("summary").textContent = profile.summary.join("  ·  ");
    byId("estimated").hidden = !profile.estimated;
    this.listen();
    this.setDark(matchMedia("(prefers-color-scheme: dark)").matches);
    this.refresh();
    this.flame.fitHeight();
  }

  listen() {
    for (const select of [this.threads, this.modules]) {
      select.addEventListener("change", () => {
        this.model.filter(Number(this.threads.value), Number(this.modules.value));
        this.refresh();
      });
    }
    this.searchBox.addEventListener("input", () => this.search());
    byId("invert").addEventListener("click", () => this.toggleInverted());
    byId("flatten").addEventListener("click", () => this.toggleFlattened());
    byId("focus").addEventListener("click", () => this.toggleFocus());
    byId("reset").addEventListener("click", () => this.reset());
    byId("theme").addEventListener("click", () => this.toggleDark());
    byId("show-help").addEventListener("click", () => this.showHelp());
    document.addEventListener("keydown", (event) => this.onKey(event));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change",
      (event) => this.setDark(event.matches));

    const splitter = byId("splitter");
    splitter.addEventListener("pointerdown",
      (event) => splitter.setPointerCapture(event.pointerId));
    splitter.addEventListener("pointermove", (event) => {
      if (splitter.hasPointerCapture(event.pointerId)) {
        const bottom = Math.min(event.clientY, innerHeight - splitter.offsetHeight);
        const { view } = this.flame;
        view.style.height = `${Math.max(bottom - view.getBoundingClientRect().top, 0)}px`;
      }
    });
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    /** @type {Record<string, () => void>} */
    const whileTyping = {
      Escape: () => this.escape(),
      Enter: () => this.leaveSearch(),
      ArrowDown: () => this.leaveSearch(),
    };
    /** @type {Record<string, () => void>} */
    const otherwise = {
      "Escape": () => this.escape(),
      "/": () => this.searchBox.select(),
      "?": () => this.showHelp(),
      "d": () => this.toggleDark(),
      "f": () => this.toggleFocus(),
      "g": () => this.flame.view.focus(),
      "i": () => this.toggleInverted(),
      "r": () => this.toggleFlattened(),
      "t": () => this.table.view.focus(),
      ...Object.fromEntries(this.table.columns.map((_, i) => [i + 1, () => this.table.sortBy(i)])),
    };
    const action = (event.target === this.searchBox ? whileTyping : otherwise)[event.key];
    const isOurs = !event.ctrlKey && !event.metaKey && !event.altKey &&
      !document.querySelector("dialog[open], select:focus");
    if (action && isOurs) {
      event.preventDefault();
      action();
    }
  }

  /** After a change of the filters. */
  refresh() {
    const { model, table } = this;
    const calls = model.functions.reduce(
      (sum, fn, i) => sum + (model.inModule(i) ? fn.calls : 0), 0);
    byId("headline").textContent = model.profile.comparison
      ? describeChange(model, { now: model.now.whole, old: model.old.whole })
      : `${model.now.whole ? formatTime(model.now.whole, model.profile.unit) : "no samples"}, ` +
        formatCountOf(calls, "call");
    this.reset();
    this.search();
    this.choose(table.order.includes(table.chosen) ? table.chosen
      : table.order.find((fn) => !MARKS.has(model.functions[fn].name)));
  }

  /** @param {number | undefined} fn */
  choose(fn) {
    if (fn === undefined) {
      return;
    }
    this.flame.chosen = fn;
    this.flame.draw();
    this.table.reveal(fn);
    showDetails(this.model, fn, (neighbour) => this.choose(neighbour));
    this.source.show(fn);
  }

  search() {
    const { model, flame, table } = this;
    const query = this.searchBox.value;
    const isMatch = matcherFor(query);
    const matches = !query ? null
      : model.functions.map((fn) => isMatch(fn.name) || isMatch(fn.label));
    flame.matches = matches;
    flame.draw();
    table.list(matches);
    byId("matches").textContent = "";
    if (matches) {
      const time = model.totalsBy((node) => (matches[model.tree.fn[node]] ? 0 : NONE)).get(0);
      byId("matches").textContent = `${formatCountOf(table.order.length, "function")}, in ` +
        `${formatPercent(time?.now ?? 0, model.now.whole)} of the time`;
    }
  }

  leaveSearch() {
    this.table.view.focus();
    this.choose(this.table.order[0]);
  }

  escape() {
    this.searchBox.blur();
    if (this.searchBox.value) {
      this.searchBox.value = "";
      this.search();
    } else {
      this.reset();
    }
  }

  reset() {
    this.flame.show({ focus: NONE });
  }

  toggleInverted() {
    this.flame.show({ inverted: !this.flame.frames.inverted });
  }

  toggleFlattened() {
    this.flame.show({ flattened: !this.flame.frames.flattened });
  }

  toggleFocus() {
    const { frames, chosen } = this.flame;
    this.flame.show({ focus: frames.focus === chosen ? NONE : chosen });
  }

  showZoom() {
    const { flame } = this;
    const { inverted, flattened, focus, root } = flame.frames;
    byId("invert").setAttribute("aria-pressed", String(inverted));
    byId("flatten").setAttribute("aria-pressed", String(flattened));
    byId("focus").setAttribute("aria-pressed", String(focus !== NONE));
    byId("reset").toggleAttribute("disabled", flame.zoomed === root && focus === NONE);
    byId("zoomed").textContent = flame.zoomed !== root
      ? `${flame.nameOf(flame.zoomed)}: ${flame.timeOf(flame.zoomed)}`
      : focus === NONE ? ""
        : `${inverted ? "Callers" : "Callees"} of ${this.model.functions[focus].label}`;
  }

  showHelp() {
    /** @type {HTMLDialogElement} */ (byId("help")).showModal();
  }

  toggleDark() {
    this.setDark(!document.documentElement.classList.contains("dark"));
  }

  /** @param {boolean} dark */
  setDark(dark) {
    document.documentElement.classList.toggle("dark", dark);
    this.showLegend();
    this.flame.draw();
  }

  showLegend() {
    const entries = this.model.profile.comparison
      ? [["slower", frameColour(WORSE_HUE, 85, 0.9)], ["faster", frameColour(BETTER_HUE, 85, 0.9)],
        ["within sampling error", frameColour(220, 12, 0.4)]]
      : [...this.modules.options].slice(1, this.modules.hidden ? 1 : 1 + MOST_LEGEND_ENTRIES).map(
        (option) => [option.text, frameColour(moduleHue(Number(option.value)), 80, 0.9)]);
    byId("legend").replaceChildren(...entries.flatMap(([name, colour]) => {
      const swatch = element("i", "");
      swatch.style.background = colour;
      return [swatch, name];
    }));
  }
}

new Page(parseProfile(byId("data").textContent ?? ""));
// For those who time the page: everything is drawn.
performance.mark("drawn");
