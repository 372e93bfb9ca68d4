// The columns of the table, and the cells that the lists of callers and callees share with it.
import { element, formatCount, formatPercent, formatSigned, formatTime } from "./format.js";

/**
 * @typedef {import("./model.js").Model} ColumnModel
 * @typedef {import("./data.js").Func} ColumnFunc
 * @typedef {import("./model.js").Time} ColumnTime
 * @typedef {{title: string, className: string, key: (fn: ColumnFunc) => number | string,
 *   cell: (fn: ColumnFunc) => HTMLElement}} Column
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

/** @param {number | null} calls @param {ColumnFunc} callee */
export function callsCell(calls, callee) {
  if (calls === null || !callee.incomplete) {
    return element("span", "count", calls ? formatCount(calls) : "");
  }
  const cell = element("span", "count", `≥ ${formatCount(calls)}`);
  cell.title = INCOMPLETE;
  return cell;
}

/** @param {ColumnModel} model @param {ColumnFunc} fn */
export function nameCell(model, fn) {
  const remark = fn.module ? model.profile.modules[fn.module]
    : fn.kind === "added" || fn.kind === "removed" || fn.kind === "inlined" ? fn.kind : "";
  const cell = element("span", "name", fn.label);
  if (remark) {
    cell.append(element("span", "faint", `  ${remark}`));
  }
  cell.title = fn.name;
  return cell;
}

/** @param {ColumnFunc} fn @param {"self" | "total"} part @returns {ColumnTime} */
export function timeOfFunction(fn, part) {
  return { now: fn[part], old: fn.old?.[part] ?? 0 };
}

/** In a comparison, certain changes sort before all that may be sampling error.
 * @param {ColumnModel} model @param {string} title @param {"self" | "total"} part
 * @returns {Column} */
function timeColumn(model, title, part) {
  return {
    title, className: "time",
    key(fn) {
      const time = timeOfFunction(fn, part);
      const size = Math.abs(time.now - time.old);
      return !fn.old || model.isSignificant(time) ? size : -1 / size;
    },
    cell: (fn) => timeCell(model, timeOfFunction(fn, part)),
  };
}

/** @param {ColumnModel} model @returns {Column[]} */
export function columnsFor(model) {
  /** @type {Column} */
  const calls = {
    title: "Calls", className: "count", key: (fn) => fn.calls,
    cell: (fn) => callsCell(fn.calls, fn),
  };
  /** @type {Column} */
  const name = {
    title: "Function", className: "name", key: (fn) => fn.label, cell: (fn) => nameCell(model, fn),
  };
  if (model.profile.comparison) {
    /** @param {ColumnFunc} fn */
    const growth = (fn) => fn.calls - (fn.old?.calls ?? 0);
    return [timeColumn(model, "Self change", "self"), timeColumn(model, "Total change", "total"), {
      title: "Calls change", className: "count", key: (fn) => Math.abs(growth(fn)),
      cell: (fn) => element("span", `count ${changeClass(growth(fn), growth(fn) !== 0)}`,
        formatSigned(growth(fn), formatCount)),
    }, calls, name];
  }
  /** @param {ColumnFunc} fn */
  const perCall = (fn) => (fn.calls ? fn.total / fn.calls : 0);
  return [timeColumn(model, "Self", "self"), timeColumn(model, "Total", "total"), calls, {
    title: "Per call", className: "brief", key: perCall,
    cell: (fn) => element("span", "brief faint",
      perCall(fn) ? formatTime(perCall(fn), model.profile.unit) : ""),
  }, name];
}
