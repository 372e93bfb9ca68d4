// The chosen function: its figures, its callers and its callees.
import {
  INCOMPLETE, callsCell, describeChange, nameCell, timeCell, timeOfFunction,
} from "./columns.js";
import { baseName, byId, element, formatCount, formatCountOf, formatTime } from "./format.js";
import { PROFILER } from "./model.js";

const MOST_NEIGHBOURS = 200;

export const MARKS = new Map([
  [PROFILER, "The time spent counting calls and taking samples. No function is charged for it."],
  ["<unsampled>", "CPU time that no sample saw."],
]);

/** @param {import("./model.js").Model} model @param {import("./data.js").Func} fn */
function factsOf(model, fn) {
  const { unit, files, modules } = model.profile;
  if (fn.kind === "frame") {
    return ["Not a function: it holds other frames together."];
  }
  if (MARKS.has(fn.name)) {
    return [MARKS.get(fn.name)];
  }
  if (fn.old) {
    return [`self ${describeChange(model, timeOfFunction(fn, "self"))}`,
      `total ${describeChange(model, timeOfFunction(fn, "total"))}`,
      `calls ${formatCount(fn.old.calls)} → ${formatCount(fn.calls)}`,
      fn.incomplete ? INCOMPLETE : ""].filter(Boolean);
  }
  return [
    `self ${formatTime(fn.self, unit)}`,
    `total ${formatTime(fn.total, unit)}`,
    fn.calls ? formatCountOf(fn.calls, "call") : "calls not counted",
    fn.incomplete ? INCOMPLETE : "",
    fn.recursiveCalls ? `${formatCount(fn.recursiveCalls)} by itself` : "",
    fn.cycle === null ? "" : `in cycle ${fn.cycle}`,
    fn.module === null ? "" : modules[fn.module],
    fn.file === null ? "" : `${baseName(files[fn.file])}:${fn.line}`,
  ].filter(Boolean);
}

/** @param {import("./model.js").Model} model @param {number} fn @param {"callers" | "callees"} side
 * @param {(fn: number) => void} onChoose */
function listNeighbours(model, fn, side, onChoose) {
  const neighbours = model.neighbours(fn, side);
  const list = byId(side);
  list.replaceChildren(...neighbours.slice(0, MOST_NEIGHBOURS).map((neighbour) => {
    const callee = model.functions[side === "callers" ? fn : neighbour.fn];
    const calls = model.profile.comparison ? [] : [callsCell(neighbour.calls, callee)];
    const row = element("button", "row", timeCell(model, neighbour), ...calls,
      nameCell(model, model.functions[neighbour.fn]));
    row.addEventListener("click", () => onChoose(neighbour.fn));
    return row;
  }));
  const unlisted = neighbours.length - MOST_NEIGHBOURS;
  if (neighbours.length === 0 || unlisted > 0) {
    list.append(element("p", "note",
      unlisted > 0 ? `and ${formatCount(unlisted)} lighter` : "None"));
  }
}

/** @param {import("./model.js").Model} model @param {number} fn
 * @param {(fn: number) => void} onChoose */
export function showDetails(model, fn, onChoose) {
  const chosen = model.functions[fn];
  byId("chosen").replaceChildren(chosen.label,
    element("span", "faint", chosen.label === chosen.name ? "" : `  ${chosen.name}`));
  byId("chosen").title = chosen.name;
  byId("facts").textContent = factsOf(model, chosen).join("  ·  ");
  byId("facts").title = chosen.file === null ? "" : model.profile.files[chosen.file];
  listNeighbours(model, fn, "callers", onChoose);
  listNeighbours(model, fn, "callees", onChoose);
  byId("neighbours").scrollTop = 0;
}
