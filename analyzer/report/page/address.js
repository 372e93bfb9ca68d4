// The view, and how the page's address stores it, so that Back, a reload and a shared link all give
// the same picture. Functions go by their names, so a link still fits a page that was made anew.
import { NONE } from "./tree.js";

/**
 * @typedef {object} View All that the user has chosen. Nothing else decides what is shown.
 * @property {string} time The metric.
 * @property {number[]} threads
 * @property {string[]} modules
 * @property {string} search
 * @property {boolean} fullNames The search also looks at what shortening left out of the names.
 * @property {boolean} inverted
 * @property {boolean} flattened
 * @property {boolean} byThread
 * @property {number} focus
 * @property {string[]} zoom The path to the zoomed frame.
 * @property {number} chosen NONE chooses the first function of the table.
 * @property {string} sort The id of a column.
 * @property {boolean} reversed
 * @property {boolean} source The source is shown, where there is no room for it beside the callers.
 *
 * @typedef {{times: string[], threads: number[], modules: string[], columns: string[],
 *   functions: import("./data.js").Func[]}} Choices What a view may name.
 */

const FLAGS = /** @type {const} */ (
  ["fullNames", "inverted", "flattened", "byThread", "reversed", "source"]);

export class Address {
  /** @param {Choices} choices @param {{time: string, byThread: boolean}} opening
   * @param {(view: View) => void} onNavigate */
  constructor(choices, opening, onNavigate) {
    this.choices = choices;
    /** @type {View} */
    this.start = {
      ...opening, threads: [], modules: [], search: "", fullNames: false, inverted: false,
      flattened: false, focus: NONE, zoom: [], chosen: NONE, sort: choices.columns[0],
      reversed: false, source: false,
    };
    /** Browsers allow only so many changes of the address in a second, which a key that is held
     * down would pass. So this waits for its release. @type {(() => void) | null} */
    this.postponed = null;
    this.keyRepeats = false;
    addEventListener("popstate", () => onNavigate(this.read()));
    addEventListener("keydown", (event) => { this.keyRepeats = event.repeat; }, true);
    addEventListener("keyup", () => this.catchUp(), true);
    addEventListener("blur", () => this.catchUp());
  }

  /** Whatever the address has wrong, or this profile lacks, is as at the start. @returns {View} */
  read() {
    const { choices, start } = this;
    const fields = new URLSearchParams(location.hash.slice(1));
    const threads = new Set(fields.get("thread")?.split(",").map(Number));
    /** @param {string} field */
    const functionIn = (field) => {
      const title = fields.get(field);
      return choices.functions.findIndex((fn) => fn.title === title);
    };
    return {
      ...start,
      ...Object.fromEntries(FLAGS.filter((flag) => fields.has(flag)).map(
        (flag) => [flag, fields.get(flag) !== "no"])),
      time: choices.times.find((time) => time === fields.get("time")) ?? start.time,
      threads: choices.threads.filter((thread) => threads.has(thread + 1)),
      modules: choices.modules.filter((name) => fields.getAll("module").includes(name)),
      search: fields.get("search") ?? "",
      focus: functionIn("focus"),
      zoom: fields.get("zoom")?.split(".") ?? [],
      chosen: functionIn("function"),
      sort: choices.columns.find((id) => id === fields.get("sort")) ?? start.sort,
    };
  }

  /** What follows the "#". It is empty for the view at the start. @param {View} view */
  format(view) {
    const { choices, start } = this;
    const texts = [
      ["time", view.time === start.time ? "" : view.time],
      ...view.modules.map((name) => ["module", name]),
      ["search", view.search],
      ["focus", choices.functions[view.focus]?.title],
      ["function", choices.functions[view.chosen]?.title],
      ["sort", view.sort === start.sort ? "" : view.sort],
    ];
    return [
      view.threads.length > 0 && `thread=${view.threads.map((thread) => thread + 1).join(",")}`,
      new URLSearchParams(texts.filter(([, text]) => text)).toString(),
      ...FLAGS.map((flag) => view[flag] !== start[flag] && (view[flag] ? flag : `${flag}=no`)),
      view.zoom.length > 0 && new URLSearchParams({ zoom: view.zoom.join(".") }).toString(),
    ].filter(Boolean).join("&");
  }

  /** @param {View} view @param {boolean} isStep Back will undo it. */
  write(view, isStep) {
    this.postponed = () => {
      const text = this.format(view);
      if (text !== location.hash.slice(1)) {
        const url = location.href.split("#")[0] + (text && `#${text}`);
        history[isStep ? "pushState" : "replaceState"](null, "", url);
      }
    };
    if (!this.keyRepeats) {
      this.catchUp();
    }
  }

  catchUp() {
    const { postponed } = this;
    this.postponed = null;
    this.keyRepeats = false;
    postponed?.();
  }
}
