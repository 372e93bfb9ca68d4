// The data that arcprof embeds (json.c and comparison_json.c), in the one shape that the page uses.

/**
 * @typedef {number | null} Index
 * @typedef {[name: string, calls: number, recursiveCalls: number, self: number, total: number,
 *   module: Index, file: Index, line: Index, cycle: Index, kind: string, label?: string | null,
 *   incomplete?: boolean]} FunctionRow
 * @typedef {[caller: number, callee: number, calls: number | null, total: number]} ArcRow
 * @typedef {[arc: number, thread: number, calls: number]} ThreadCallsRow
 * @typedef {[parent: Index, fn: number, self: number, thread: Index, file: Index, line: Index]}
 *   PathRow
 * @typedef {[file: number, firstLine: number, texts: string[]]} SourceRow In ascending order.
 * @typedef {{schema: "arcprof.profile", program: string, unit: string, total: number,
 *   estimated: boolean, summary: string[], modules: string[][], threads: string[][],
 *   functions: FunctionRow[], arcs: ArcRow[], thread_calls: ThreadCallsRow[], paths: PathRow[],
 *   files: string[], source: SourceRow[]}} ProfileDocument
 *
 * @typedef {{program: string, total: number, sample_period: number, estimated: boolean}} Side
 * @typedef {[name: string, status: string, oldCalls: number, newCalls: number, oldSelf: number,
 *   newSelf: number, oldTotal: number, newTotal: number, label?: string | null,
 *   incomplete?: boolean]} ChangeRow
 * @typedef {[parent: Index, fn: number, oldSelf: number, newSelf: number]} ChangedPathRow
 * @typedef {{schema: "arcprof.diff", unit: string, old: Side, new: Side, functions: ChangeRow[],
 *   paths: ChangedPathRow[]}} DiffDocument
 */

/**
 * @typedef {{calls: number, self: number, total: number}} Figures
 * @typedef {Figures & {name: string, label: string, kind: string, module: Index, file: Index,
 *   line: Index, cycle: Index, recursiveCalls: number, old: Figures | null,
 *   incomplete: boolean}} Func
 *   The label is the name, shortened if that is long. An incomplete count may lack some calls.
 *
 * @typedef {object} Profile A comparison is the new build's profile, with the old one's figures.
 * @property {string} program
 * @property {string} unit
 * @property {boolean} estimated
 * @property {string[]} summary
 * @property {string[]} modules
 * @property {string[]} threads
 * @property {string[]} files
 * @property {Func[]} functions
 * @property {ArcRow[]} arcs
 * @property {ThreadCallsRow[]} threadCalls
 * @property {PathRow[]} paths
 * @property {SourceRow[]} source
 * @property {{old: Side, new: Side, oldSelf: number[]} | null} comparison
 */

/** @param {ProfileDocument} data @returns {Profile} */
function fromProfile(data) {
  return {
    ...data,
    modules: data.modules.map((row) => row[0]),
    threads: data.threads.map((row) => row[0]),
    functions: data.functions.map((row) => ({
      name: row[0], calls: row[1] + row[2], recursiveCalls: row[2], self: row[3], total: row[4],
      module: row[5], file: row[6], line: row[7], cycle: row[8], kind: row[9], old: null,
      label: row[10] ?? row[0], incomplete: row[11] ?? false,
    })),
    threadCalls: data.thread_calls,
    comparison: null,
  };
}

/** @param {DiffDocument} data @returns {Profile} */
function fromComparison(data) {
  return {
    program: `${data.old.program} → ${data.new.program}`,
    unit: data.unit,
    estimated: data.old.estimated || data.new.estimated,
    summary: ["A frame's width is its old and new time together, and its colour is the change.",
      "~ marks a change within sampling error."],
    modules: [], threads: [], files: [], arcs: [], threadCalls: [], source: [],
    functions: data.functions.map((row) => ({
      name: row[0], calls: row[3], recursiveCalls: 0, self: row[5], total: row[7],
      module: null, file: null, line: null, cycle: null, kind: row[1],
      old: { calls: row[2], self: row[4], total: row[6] }, label: row[8] ?? row[0],
      incomplete: row[9] ?? false,
    })),
    paths: data.paths.map((row) => [row[0], row[1], row[3], null, null, null]),
    comparison: { old: data.old, new: data.new, oldSelf: data.paths.map((row) => row[2]) },
  };
}

/** @param {string} text */
export function parseProfile(text) {
  /** @type {ProfileDocument | DiffDocument} */
  const data = JSON.parse(text);
  return data.schema === "arcprof.diff" ? fromComparison(data) : fromProfile(data);
}
