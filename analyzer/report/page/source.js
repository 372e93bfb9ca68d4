// The source lines of the chosen function, coloured by their time.
import { baseName, byId, element, formatTime } from "./format.js";
import { lineKey, NONE, splitLineKey } from "./tree.js";

/**
 * @typedef {import("./model.js").Model} SourceModel
 * @typedef {Map<number, {self: number, total: number}>} Heat By line key. A total includes what
 *   the line calls. The key NONE stands for the function's code that has no line.
 */

const CONTEXT_LINES = 5; // as in html_source.c
const MOST_LINKS = 6;

/** Returns null if the page does not hold that line.
 * @param {import("./data.js").SourceRow[]} source @param {number} key */
function sourceText(source, key) {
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

/** Adds the lines around these that the page holds.
 * @param {import("./data.js").SourceRow[]} source @param {number[]} keys */
function withContext(source, keys) {
  const shown = new Set(keys);
  for (const key of keys) {
    for (let near = key - CONTEXT_LINES; near <= key + CONTEXT_LINES; near++) {
      if (sourceText(source, near) !== null) {
        shown.add(near);
      }
    }
  }
  return [...shown].sort((a, b) => a - b);
}

/** @param {SourceModel} model @param {number} fn @returns {Heat} */
function heatOf(model, fn) {
  const { tree, now, profile } = model;
  // Estimated paths do not know the lines of calls.
  const nodes = tree.nodesOf(fn).filter((node) => !profile.estimated || now.self[node] > 0);
  /** @type {Heat} */
  const heat = new Map();
  for (const [key, time] of model.totalsBy(nodes, (node) => tree.line[node])) {
    heat.set(key, { self: 0, total: profile.estimated ? 0 : time.now });
  }
  for (const node of nodes) {
    const line = heat.get(tree.line[node]);
    if (line) {
      line.self += now.self[node];
    }
  }
  return heat;
}

/** @param {SourceModel} model @param {number} fn */
function explainMissingLines({ functions, profile }, fn) {
  const { module, file } = functions[fn];
  if (file !== NONE) {
    return "No sample fell on its lines.";
  }
  if (profile.modules[module]?.skipsLines) {
    return "This library came with the system, so its lines were not read. To get them, install " +
      "its debug symbols and make the page with -I and the folder of its sources.";
  }
  return module === NONE ? "It has no source."
    : "No line information: that needs debug information, as from -g.";
}

export class SourceView {
  /** @param {() => void} onOpen Must make the source visible. */
  constructor(onOpen) {
    this.onOpen = onOpen;
    this.view = byId("source");
    /** The rows that have time, by line key. @type {Map<number, HTMLElement>} */
    this.rows = new Map();
    this.hottest = NONE;
  }

  /** @param {SourceModel} model @param {number} fn */
  show(model, fn) {
    const { source } = model.profile;
    const { file, line } = model.functions[fn];
    const heat = heatOf(model, fn);
    const timed = [...heat.keys()].filter((key) => key !== NONE);
    const keys = withContext(source, file === NONE ? timed : [...timed, lineKey(file, line)]);
    // The colours and links go by self time, as --line-times does, unless the function has none.
    const part = timed.some((key) => heat.get(key)?.self) ? "self" : "total";
    /** @param {number} key */
    const timeOf = (key) => heat.get(key)?.[part] ?? 0;
    const ranked = timed.filter(timeOf).sort((a, b) => timeOf(b) - timeOf(a) || a - b);

    this.rows.clear();
    if (timed.length > 0 || keys.some((key) => sourceText(source, key) !== null)) {
      this.view.replaceChildren(this.makeTable(model, keys, heat));
    } else {
      this.view.replaceChildren(element("p", "note", explainMissingLines(model, fn)));
    }
    for (const key of ranked) {
      const warmth = 0.08 + 0.4 * timeOf(key) / timeOf(ranked[0]);
      this.rows.get(key)?.style.setProperty("--warmth", String(warmth));
    }
    byId("hot-lines").hidden = ranked.length === 0;
    byId("hot-lines").replaceChildren(
      element("span", "", part === "self" ? "Hottest lines, by self time" : "Costliest calls"),
      ...ranked.slice(0, MOST_LINKS).map((key) => this.makeLink(model, key, timeOf(key))));
    this.hottest = ranked[0] ?? NONE;
    this.scrollTo(this.hottest);
  }

  /** @param {SourceModel} model @param {number[]} keys @param {Heat} heat */
  makeTable({ profile }, keys, heat) {
    const table = element("table", "");
    /** @param {string} tag @param {string[]} texts Total, self, line number and source. */
    const addRow = (tag, texts) => table.appendChild(element("tr", "", ...texts.map(
      (text, i) => element(tag, i === 2 ? "faint" : "", text)).slice(profile.estimated ? 1 : 0)));
    /** @param {number} key */
    const timesAt = (key) => [heat.get(key)?.total, heat.get(key)?.self].map(
      (time) => (time ? formatTime(time, profile.unit) : ""));
    keys.forEach((key, i) => {
      const { file, line } = splitLineKey(key);
      const text = sourceText(profile.source, key);
      if (file !== splitLineKey(keys[i - 1]).file) {
        const remark = text === null ? " (not found; name its folder with -I)" : "";
        addRow("th", ["Total", "Self", "", baseName(profile.files[file]) + remark]).title =
          profile.files[file];
      } else if (key !== keys[i - 1] + 1 && text !== null) {
        addRow("td", ["", "", "⋮", ""]);
      }
      this.rows.set(key, addRow("td", [...timesAt(key), String(line), text ?? ""]));
    });
    if (heat.has(NONE)) {
      addRow("td", [...timesAt(NONE), "", "(no line information)"]);
    }
    return table;
  }

  /** @param {SourceModel} model @param {number} key @param {number} time */
  makeLink({ profile }, key, time) {
    const { file, line } = splitLineKey(key);
    const link = element("button", "", `${baseName(profile.files[file])}:${line} `,
      element("b", "", formatTime(time, profile.unit)));
    link.style.cssText = this.rows.get(key)?.style.cssText ?? "";
    link.addEventListener("click", () => {
      this.onOpen();
      this.scrollTo(key);
    });
    return link;
  }

  /** @param {number} key */
  scrollTo(key) {
    this.view.scrollTo(0, (this.rows.get(key)?.offsetTop ?? 0) - this.view.clientHeight / 2);
  }
}
