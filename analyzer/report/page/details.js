// The chosen function: its figures, its callers and its callees.
import {
  INCOMPLETE, callsCell, describeChange, formatCalls, nameCell, timeCell,
} from "./columns.js";
import { baseName, byId, element, formatCount, formatTime } from "./format.js";
import { PROFILER } from "./model.js";
import { NONE } from "./tree.js";

const MOST_NEIGHBOURS = 200;

export const MARKS = new Map([
  [PROFILER, "The time spent counting calls and taking samples. No function is charged for it."],
  ["<unsampled>", "CPU time that no sample saw."],
  ["<cut stack>", "The unknown callers of stacks that could not be walked to their end."],
]);

/** @param {import("./model.js").Model} model @param {number} fn */
function factsOf(model, fn) {
  const { unit, files, modules, comparison } = model.profile;
  const { kind, name, calls, incomplete, cycle, module, file, line } = model.functions[fn];
  if (kind === "frame") {
    return ["Not a function: it holds other frames together."];
  }
  if (kind === "wait") {
    return [`${formatTime(model.times.self[fn], unit)} of waiting`, "its callers are what waited"];
  }
  if (MARKS.has(name)) {
    return [MARKS.get(name)];
  }
  if (comparison) {
    return [`self ${describeChange(model, model.timeOf(fn, "self"))}`,
      `total ${describeChange(model, model.timeOf(fn, "total"))}`,
      `calls ${formatCount(comparison.oldCalls[fn])} → ${formatCount(calls)}`,
      incomplete && INCOMPLETE];
  }
  return [
    `self ${formatTime(model.times.self[fn], unit)}`,
    `total ${formatTime(model.times.total[fn], unit)}`,
    calls ? formatCalls(model, fn) : "calls not counted",
    model.calls[fn] && `${formatTime(model.times.total[fn] / model.calls[fn], unit)} each`,
    incomplete && INCOMPLETE,
    model.recursiveCalls[fn] && `${formatCount(model.recursiveCalls[fn])} by itself`,
    cycle && `in cycle ${cycle}`,
    modules[module]?.name,
    kind === "unknown" && module === NONE && "code in no file, as from a JIT compiler",
    file !== NONE && `${baseName(files[file])}:${line}`,
  ];
}

/** @param {import("./model.js").Model} model @param {number} fn @param {"caller" | "callee"} side
 * @param {(fn: number) => void} onChoose */
function listNeighbours(model, fn, side, onChoose) {
  const neighbours = model.neighbours(fn, side);
  const hasCalls = model.profile.calls.length > 0;
  const list = byId(`${side}s`);
  list.replaceChildren(...neighbours.slice(0, MOST_NEIGHBOURS).map((neighbour) => {
    const callee = model.functions[side === "caller" ? fn : neighbour.fn];
    const row = element("button", "row", timeCell(model, neighbour),
      ...(hasCalls ? [callsCell(neighbour.calls, callee)] : []), nameCell(model, neighbour.fn));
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
  const { title, label, name, file } = model.functions[fn];
  byId("chosen").textContent = title;
  byId("full-name").hidden = label === name;
  byId("full-name").textContent = name;
  byId("facts").textContent = factsOf(model, fn).filter(Boolean).join("  ·  ");
  byId("facts").title = model.profile.files[file] ?? "";
  listNeighbours(model, fn, "caller", onChoose);
  listNeighbours(model, fn, "callee", onChoose);
  byId("neighbours").scrollTop = 0;
}
