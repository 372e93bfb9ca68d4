// The source lines of the chosen function, coloured by their time.
import { baseName, byId, element, formatTime } from "./format.js";
import { NONE } from "./model.js";

/**
 * @typedef {{self: number, total: number}} Heat
 * @typedef {{row: HTMLElement, total: number, number: number}} HotLine
 */

const CONTEXT_LINES = 5; // as in html.c
const MOST_LINKS = 6;
const LINES_PER_FILE = 2 ** 32;

/** A line key is one number that sorts by file and line.
 * @param {number} file @param {number} line */
function lineKey(file, line) {
  return file * LINES_PER_FILE + line;
}

export class SourceView {
  /** @param {import("./model.js").Model} model */
  constructor(model) {
    this.model = model;
    this.view = byId("source");
    byId("listing").hidden = model.profile.files.length === 0;
  }

  /** Returns null if the page does not hold that line. @param {number} key */
  textAt(key) {
    const { source } = this.model.profile;
    let low = 0;
    for (let high = source.length; low < high;) {
      const middle = (low + high) >> 1;
      const [file, firstLine, texts] = source[middle];
      const offset = key - lineKey(file, firstLine);
      if (offset < 0) {
        high = middle;
      } else if (offset >= texts.length) {
        low = middle + 1;
      } else {
        return texts[offset];
      }
    }
    return null;
  }

  /** The times by line key. A total includes what the line calls. @param {number} fn */
  heatOf(fn) {
    const { model } = this;
    /** @param {number} node */
    const lineKeyOfNode = (node) => {
      if (model.tree.fn[node] !== fn || model.now.total[node] === 0) {
        return NONE;
      }
      const [, , , , file, line] = model.path(node);
      return file === null || line === null ? NONE : lineKey(file, line);
    };
    /** @type {Map<number, Heat>} */
    const heat = new Map();
    for (const [key, time] of model.totalsBy(lineKeyOfNode)) {
      heat.set(key, { self: 0, total: time.now });
    }
    for (let node = 0; node < model.tree.size; node++) {
      const line = heat.get(lineKeyOfNode(node));
      if (line) {
        line.self += model.now.self[node];
      }
    }
    return heat;
  }

  /** Adds the lines around these that the page holds. @param {number[]} keys */
  withContext(keys) {
    const shown = new Set(keys);
    for (const key of keys) {
      for (let near = key - CONTEXT_LINES; near <= key + CONTEXT_LINES; near++) {
        if (this.textAt(near) !== null) {
          shown.add(near);
        }
      }
    }
    return [...shown].sort((a, b) => a - b);
  }

  /** Estimated paths do not know the lines of calls, so they have no total column.
   * @param {string} tag @param {string[]} texts Total, self, line number and source. */
  makeLine(tag, texts) {
    const cells = texts.map((text, i) => element(tag, i === 2 ? "faint" : "", text));
    return element("tr", "", ...cells.slice(this.model.profile.estimated ? 1 : 0));
  }

  /** @param {number} fn */
  show(fn) {
    const { unit, files } = this.model.profile;
    const { file, line } = this.model.functions[fn];
    const heat = this.heatOf(fn);
    byId("hot-lines").replaceChildren();
    const start = file === null || line === null ? [] : [lineKey(file, line)];
    const keys = this.withContext([...heat.keys(), ...start]);
    if (keys.length === 0 || (heat.size === 0 && this.textAt(keys[0]) === null)) {
      this.view.replaceChildren(element("h3", "", "Source"), element("p", "note",
        keys.length ? "No sample fell on its lines." : "No line information."));
      return;
    }

    const most = [...heat.values()].reduce((max, { total }) => Math.max(max, total), 0);
    const table = element("table", "");
    /** @type {HotLine[]} */
    const hot = [];
    keys.forEach((key, i) => {
      const inFile = Math.floor(key / LINES_PER_FILE);
      const text = this.textAt(key);
      if (inFile !== Math.floor(keys[i - 1] / LINES_PER_FILE)) {
        const name = baseName(files[inFile]) + (text === null ? " (not found)" : "");
        table.append(this.makeLine("th", ["Total", "Self", "", name]));
      } else if (key !== keys[i - 1] + 1 && text !== null) {
        table.append(this.makeLine("td", ["", "", "⋮", ""]));
      }
      const { self, total } = heat.get(key) ?? { self: 0, total: 0 };
      const times = [total, self].map((time) => (time ? formatTime(time, unit) : ""));
      const number = key % LINES_PER_FILE;
      const row = this.makeLine("td", [...times, String(number), text ?? ""]);
      if (total > 0) {
        row.style.setProperty("--warmth", String(0.08 + 0.4 * total / most));
        hot.push({ row, total, number });
      }
      table.append(row);
    });
    this.view.replaceChildren(table);
    this.linkTo(hot.sort((a, b) => b.total - a.total).slice(0, MOST_LINKS));
  }

  /** Adds a button for each line, and goes to the first. @param {HotLine[]} lines */
  linkTo(lines) {
    const links = lines.map(({ row, number }) => {
      const link = element("button", "", String(number));
      link.style.cssText = row.style.cssText;
      link.addEventListener("click",
        () => this.view.scrollTo(0, row.offsetTop - this.view.clientHeight / 2));
      return link;
    });
    if (links.length > 0) {
      byId("hot-lines").append("Hottest lines", ...links);
      links[0].click();
    }
  }
}
