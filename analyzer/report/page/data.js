// The data that arcprof embeds (html_data.c and comparison_json.c), in the one shape that the page
// uses. In that shape, a missing index is NONE.
import { baseName } from "./format.js";
import { PackedList } from "./packed.js";
import { NONE, Tree } from "./tree.js";

/**
 * @typedef {[name: string, kind: string, calls: number, recursiveCalls: number, incomplete: number,
 *   cycle: number, module: number | null, address: number, file?: number, line?: number]
 * } FunctionRow The cycle is 0 if it is in none.
 * @typedef {[fn: number, self: number, total: number]} TimeRow
 * @typedef {[file: number, firstLine: number, texts: string[]]} SourceRow In ascending order.
 * @typedef {import("./tree.js").PackedTree & {name: string, times: TimeRow[], arcs?: string}}
 *   PackedMetric An arc is a caller, a callee and a time in steps.
 * @typedef {{schema: "arcprof.page", program: string, unit: string, estimated: boolean,
 *   time: string, summaries: [time: string, lines: string[]][], byLine: boolean,
 *   sampler: string, selection: string[], threads: string[],
 *   modules: [name: string, skipsLines: boolean][], functions: FunctionRow[],
 *   labels: (string | null)[], calls: string, metrics: PackedMetric[], files: string[],
 *   source: SourceRow[]}} ProfileDocument A call is a caller, a callee, a thread and a count.
 *
 * @typedef {{program: string, total: number, sample_period: number, estimated: boolean}} Side
 * @typedef {[name: string, status: string, oldCalls: number, newCalls: number, oldSelf: number,
 *   newSelf: number, oldTotal: number, newTotal: number, incomplete?: boolean]} ChangeRow
 * @typedef {{schema: "arcprof.diff", unit: string, old: Side, new: Side, functions: ChangeRow[],
 *   labels: (string | null)[], significant: boolean, verdicts: number[],
 *   paths: Parameters<typeof Tree.fromRows>[0]}} DiffDocument A function's verdict has 1 if the
 *   change of its self time is significant, and 2 if that of its total is.
 */

/**
 * @typedef {object} Func
 * @property {string} name
 * @property {string} label The name, shortened.
 * @property {string} place What tells it from other functions with that label, or "".
 * @property {string} title The label and the place. No two functions have the same.
 * @property {string} kind
 * @property {number} calls In all threads, its own calls to itself included.
 * @property {number} recursiveCalls
 * @property {boolean} incomplete Its count may lack some calls.
 * @property {number} cycle
 * @property {number} module
 * @property {number} address
 * @property {number} file
 * @property {number} line
 *
 * @typedef {{caller: number, callee: number, thread: number, count: number}} Call
 * @typedef {{caller: number, callee: number, time: number}} Arc
 * @typedef {{name: string, times: TimeRow[], arcs: Arc[] | null}} Metric
 *   It has arcs only if some of its paths are estimated.
 *
 * @typedef {object} Profile A comparison is the new build's profile, with the old one's figures.
 * @property {string} program
 * @property {string} unit
 * @property {boolean} estimated
 * @property {string} time The metric that the page opens with.
 * @property {Map<string, string[]>} summaries By metric.
 * @property {string} sampler What took the samples: "arcprof", "firmware", "other" or "none".
 * @property {string[]} selection The options that left out a part of the run.
 * @property {{name: string, skipsLines: boolean}[]} modules
 * @property {string[]} threads
 * @property {string[]} files
 * @property {Func[]} functions
 * @property {Call[]} calls
 * @property {Metric[]} metrics Their times do not overlap.
 * @property {Tree} tree
 * @property {SourceRow[]} source
 * @property {{old: Side, new: Side, oldTimes: TimeRow[], oldCalls: number[], significant: boolean,
 *   verdicts: number[]} | null} comparison
 */

/** @template Row @param {string} text @param {(list: PackedList) => Row} readRow */
function unpackRows(text, readRow) {
  const rows = [];
  for (const list = new PackedList(text); !list.atEnd;) {
    rows.push(readRow(list));
  }
  return rows;
}

/** @param {FunctionRow} row @param {string | null} label @returns {Func} */
function makeFunction(row, label) {
  return {
    name: row[0], label: label ?? row[0], place: "", title: label ?? row[0], kind: row[1],
    calls: row[2], recursiveCalls: row[3], incomplete: Boolean(row[4]), cycle: row[5],
    module: row[6] ?? NONE, address: row[7], file: row[8] ?? NONE, line: row[9] ?? 0,
  };
}

/** @param {Func} fn @param {string} detail */
function addToPlace(fn, detail) {
  if (detail && fn.place !== detail) {
    fn.place = fn.place ? `${fn.place} ${detail}` : detail;
    fn.title = `${fn.label} (${fn.place})`;
  }
}

/** @param {Func[]} functions Returns the groups of them that share a title. */
function findNamesakes(functions) {
  /** @type {Map<string, Func[]>} */
  const groups = new Map();
  for (const fn of functions) {
    groups.get(fn.title)?.push(fn) ?? groups.set(fn.title, [fn]);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}

/** Gives functions that share a label the first of their details that differ.
 * @param {Profile} profile @param {boolean} byLine Every function gets its line. */
function tellApart({ functions, files, modules }, byLine) {
  /** @param {Func} fn */
  const lineOf = (fn) => (fn.file === NONE ? "" : `${baseName(files[fn.file])}:${fn.line}`);
  /** @type {((fn: Func, i: number) => string)[]} */
  const details = [lineOf, (fn) => modules[fn.module]?.name ?? "",
    (fn) => (fn.address ? `0x${fn.address.toString(16)}` : ""), (_, i) => `#${i + 1}`];
  if (byLine) {
    functions.forEach((fn) => addToPlace(fn, lineOf(fn)));
  }
  let groups = findNamesakes(functions);
  for (const detailOf of details) {
    for (const group of groups.filter((namesakes) => new Set(namesakes.map(detailOf)).size > 1)) {
      group.forEach((fn, i) => addToPlace(fn, detailOf(fn, i)));
    }
    groups = findNamesakes(groups.flat());
  }
}

/** @param {ProfileDocument} data @returns {Profile} */
function fromProfile(data) {
  const profile = {
    ...data,
    summaries: new Map(data.summaries),
    modules: data.modules.map(([name, skipsLines]) => ({ name, skipsLines })),
    functions: data.functions.map((row, i) => makeFunction(row, data.labels[i])),
    calls: unpackRows(data.calls, (list) => ({
      caller: list.nextIndex(), callee: list.next(), thread: list.nextIndex(), count: list.next(),
    })),
    metrics: data.metrics.map(({ name, times, arcs, stepsPerUnit }) => ({
      name, times,
      arcs: arcs === undefined ? null : unpackRows(arcs, (list) => (
        { caller: list.next(), callee: list.next(), time: list.next() / stepsPerUnit })),
    })),
    tree: Tree.unpack(data.metrics),
    comparison: null,
  };
  tellApart(profile, data.byLine);
  return profile;
}

/** @param {DiffDocument} data @returns {Profile} */
function fromComparison(data) {
  const summary = [
    "A frame's width is its old and new time together, and its colour is the change.",
    "~ marks a change that is not significant."];
  return {
    program: `${data.old.program} → ${data.new.program}`,
    unit: data.unit,
    time: "",
    summaries: new Map([["", summary]]),
    estimated: data.old.estimated || data.new.estimated,
    sampler: "other", selection: [], modules: [], threads: [], files: [], calls: [], source: [],
    functions: data.functions.map((row, i) => makeFunction(
      [row[0], row[1], row[3], 0, Number(row[8] ?? false), 0, null, 0], data.labels[i])),
    metrics: [{ name: "", times: data.functions.map((row, i) => [i, row[5], row[7]]), arcs: null }],
    tree: Tree.fromRows(data.paths),
    comparison: {
      old: data.old, new: data.new, oldTimes: data.functions.map((row, i) => [i, row[4], row[6]]),
      oldCalls: data.functions.map((row) => row[2]), significant: data.significant,
      verdicts: data.verdicts,
    },
  };
}

/** @param {string} text */
export function parseProfile(text) {
  /** @type {ProfileDocument | DiffDocument} */
  const data = JSON.parse(text);
  return data.schema === "arcprof.diff" ? fromComparison(data) : fromProfile(data);
}
