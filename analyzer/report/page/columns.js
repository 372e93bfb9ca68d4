// The columns of the table, and the cells that the lists of callers and callees share with it.
import {
  element, formatCount, formatCountOf, formatPercent, formatSigned, formatTime,
} from "./format.js";

/**
 * @typedef {import("./model.js").Model} ColumnModel
 * @typedef {import("./model.js").Time} ColumnTime
 * @typedef {{id: string, title: string, className: string,
 *   key: (model: ColumnModel, fn: number) => number | string,
 *   cell: (model: ColumnModel, fn: number) => HTMLElement}} Column
 */

/** @param {ColumnModel} model @param {ColumnTime} time */
function formatChange(model, time) {
  const change = formatSigned(time.now - time.old, (size) => formatTime(size, model.profile.unit));
  return model.isSignificant(time) || change === "0" ? change : `~ ${change}`;
}

/** @param {ColumnModel} model @param {ColumnTime} time */
export function describeChange(model, time) {
  const { unit } = model.profile;
  const change = formatChange(model, time);
  return `${formatTime(time.old, unit)} → ${formatTime(time.now, unit)} (${change})`;
}

/** @param {number} change @param {boolean} isCertain */
function changeClass(change, isCertain) {
  return !isCertain ? "faint" : change > 0 ? "worse" : "better";
}

/** A time with its share of the run, or in a comparison its change.
 * @param {ColumnModel} model @param {ColumnTime} time */
export function timeCell(model, time) {
  if (model.profile.comparison) {
    const className = changeClass(time.now - time.old, model.isSignificant(time));
    return element("span", `time ${className}`, formatChange(model, time));
  }
  if (time.now === 0) {
    return element("span", "time");
  }
  const share = formatPercent(time.now, model.now.whole);
  const cell = element("span", "time bar", formatTime(time.now, model.profile.unit),
    element("small", "", share));
  cell.style.setProperty("--share", `calc(${share} * 0.96)`);
  return cell;
}

export const INCOMPLETE = "<incomplete>: some calls may be missing, or have the wrong caller";

/** Such as "≥ 20 calls", or "" for none. @param {ColumnModel} model @param {number} fn */
export function formatCalls({ calls, functions }, fn) {
  return calls[fn] ? (functions[fn].incomplete ? "≥ " : "") + formatCountOf(calls[fn], "call") : "";
}

/** @param {number | null} calls @param {import("./data.js").Func} callee */
export function callsCell(calls, callee) {
  if (calls === null || !callee.incomplete) {
    return element("span", "count", calls ? formatCount(calls) : "");
  }
  const cell = element("span", "count", `≥ ${formatCount(calls)}`);
  cell.title = INCOMPLETE;
  return cell;
}

const REMARKABLE_KINDS = new Set(["added", "removed", "inlined"]);

/** What follows a function's label in a list, with the gap before it.
 * @param {ColumnModel} model @param {number} fn */
export function remarkOn(model, fn) {
  const { place, module, kind } = model.functions[fn];
  const library = module > 0 ? model.profile.modules[module].name : "";
  return (place && `  ${place}`) + (place.includes(library) ? "" : `  ${library}`) +
    (REMARKABLE_KINDS.has(kind) ? `  ${kind}` : "");
}

/** @param {ColumnModel} model @param {number} fn */
export function nameCell(model, fn) {
  const { label, name } = model.functions[fn];
  const cell = element("span", "name", label, element("span", "faint", remarkOn(model, fn)));
  cell.title = name;
  return cell;
}

/** In a comparison, significant changes sort before all others.
 * @param {string} title @param {"self" | "total"} part @returns {Column} */
function timeColumn(title, part) {
  return {
    id: part, title, className: "time",
    key(model, fn) {
      const time = model.timeOf(fn, part);
      const size = Math.abs(time.now - time.old);
      return !model.profile.comparison || model.isSignificant(time) ? size : -1 / size;
    },
    cell: (model, fn) => timeCell(model, model.timeOf(fn, part)),
  };
}

/** @param {ColumnModel} model @param {number} fn */
function growthOfCalls(model, fn) {
  return model.calls[fn] - (model.profile.comparison?.oldCalls[fn] ?? 0);
}

/** @param {ColumnModel} model @param {number} fn */
function timePerCall(model, fn) {
  return model.calls[fn] ? model.times.total[fn] / model.calls[fn] : 0;
}

/** @type {Record<string, Column>} */
const COLUMNS = {
  calls: {
    id: "calls", title: "Calls", className: "count", key: (model, fn) => model.calls[fn],
    cell: (model, fn) => callsCell(model.calls[fn], model.functions[fn]),
  },
  growth: {
    id: "growth", title: "Calls change", className: "count",
    key: (model, fn) => Math.abs(growthOfCalls(model, fn)),
    cell(model, fn) {
      const growth = growthOfCalls(model, fn);
      return element("span", `count ${changeClass(growth, growth !== 0)}`,
        formatSigned(growth, formatCount));
    },
  },
  perCall: {
    id: "per-call", title: "Per call", className: "brief", key: timePerCall,
    cell: (model, fn) => element("span", "brief faint",
      timePerCall(model, fn) ? formatTime(timePerCall(model, fn), model.profile.unit) : ""),
  },
  name: {
    id: "name", title: "Function", className: "name",
    key: (model, fn) => model.functions[fn].title, cell: nameCell,
  },
};

/** The width, in digits, that the profile's counts of calls need. It is 0 if it has none, which
 * leaves their room to the names. @param {import("./data.js").Profile} profile */
export function widthOfCounts({ functions, comparison }) {
  const most = functions.reduce(
    (max, { calls }, fn) => Math.max(max, calls, comparison?.oldCalls[fn] ?? 0), 0);
  const marks = functions.some((fn) => fn.incomplete) ? "≥ " : "";
  return most && Math.max((marks + formatCount(most)).length, comparison ? 14 : 7);
}

/** @param {import("./data.js").Profile} profile @returns {Column[]} */
export function columnsFor(profile) {
  const { calls, growth, perCall, name } = COLUMNS;
  const [suffix, counts] = profile.comparison ? [" change", [growth, calls]]
    : ["", [calls, perCall]];
  return [timeColumn(`Self${suffix}`, "self"), timeColumn(`Total${suffix}`, "total"),
    ...(widthOfCounts(profile) ? counts : []), name];
}
