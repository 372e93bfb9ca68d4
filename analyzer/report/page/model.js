// The figures of a selection from the profile. They equal those of a report with the same --time,
// --thread and --module: it keeps the samples taken, and the calls that arrived, in what is named.
import { NONE } from "./tree.js";

/**
 * @typedef {import("./data.js").Profile} Profile
 * @typedef {{time: string, threads: number[], modules: string[]}} Selection An empty list is all.
 * @typedef {{now: number, old: number, fn?: number, verdict?: boolean}} Time `old` is 0 except in a
 *   comparison. There, a function's own times have arcprof's verdict on whether they changed, and
 *   the time of a frame or a call names its function.
 * @typedef {Time & {fn: number, calls: number | null}} Neighbour
 * @typedef {{self: Float64Array, total: Float64Array}} FunctionTimes By function.
 */

export const PROFILER = "<profiler>";
/** The name of the sum of all metrics, where there are several. */
export const WALL = "wall";

const VERDICT_BITS = { self: 1, total: 2 };

/** @param {number} count @param {import("./data.js").TimeRow[][]} tables
 * @returns {FunctionTimes} */
function sumOfTimeRows(count, tables) {
  const sums = { self: new Float64Array(count), total: new Float64Array(count) };
  for (const rows of tables) {
    for (const row of rows) {
      sums.self[row[0]] += row[1];
      sums.total[row[0]] += row[2];
    }
  }
  return sums;
}

export class Model {
  /** @param {Profile} profile @param {Selection} selection */
  constructor(profile, { time, threads, modules }) {
    const { tree, functions, comparison } = profile;
    this.profile = profile;
    this.tree = tree;
    this.functions = functions;
    this.time = time;
    this.metrics = profile.metrics.filter((metric) => time === WALL || metric.name === time);
    this.threads = new Set(threads);
    this.isNarrowed = threads.length + modules.length > 0;
    const keptModules = profile.modules.map(({ name }) => modules.includes(name));
    this.inModules = functions.map((fn) => modules.length === 0 || keptModules[fn.module] === true);

    // The times of the nodes.
    this.now = tree.weigh(this.selectedSelfTimes());
    this.old = comparison ? tree.weigh(tree.oldSelf)
      : { self: tree.oldSelf, total: tree.oldSelf, whole: 0 };

    // The figures of the functions. arcprof's own are exact even where paths are estimated.
    this.times = this.isNarrowed ? this.timesFromTree()
      : sumOfTimeRows(functions.length, this.metrics.map((metric) => metric.times));
    this.oldTimes = sumOfTimeRows(functions.length, [comparison?.oldTimes ?? []]);
    this.selectedCalls = !this.isNarrowed ? profile.calls : profile.calls.filter(
      (call) => this.hasThread(call.thread) && this.inModules[call.callee]);
    this.calls = functions.map((fn) => (this.isNarrowed ? 0 : fn.calls));
    this.recursiveCalls = functions.map((fn) => (this.isNarrowed ? 0 : fn.recursiveCalls));
    for (const { caller, callee, count } of this.isNarrowed ? this.selectedCalls : []) {
      this.calls[callee] += count;
      this.recursiveCalls[callee] += caller === callee ? count : 0;
    }
  }

  /** @param {number} thread */
  hasThread(thread) {
    return this.threads.size === 0 || this.threads.has(thread);
  }

  /** The roots of the chosen metrics, in any thread. */
  rootsOfMetrics() {
    const { metrics } = this.profile;
    return this.tree.roots.filter((root) => this.metrics.includes(metrics[root.metric]));
  }

  selectedRoots() {
    return this.rootsOfMetrics().filter(({ thread }) => this.hasThread(thread));
  }

  selectedSelfTimes() {
    const { tree, inModules } = this;
    const self = new Float64Array(tree.size);
    for (const root of this.selectedRoots()) {
      for (let node = root.node; node < tree.end[root.node]; node++) {
        self[node] = inModules[tree.fn[node]] ? tree.self[node] : 0;
      }
    }
    return self;
  }

  /** @returns {FunctionTimes} */
  timesFromTree() {
    const { tree, now } = this;
    const { self, total } = sumOfTimeRows(this.functions.length, []);
    const countedTo = new Int32Array(this.functions.length); // A stack counts once for a function.
    for (let node = 0; node < tree.size; node++) {
      const fn = tree.fn[node];
      self[fn] += now.self[node];
      if (node >= countedTo[fn]) {
        total[fn] += now.total[node];
        countedTo[fn] = tree.end[node];
      }
    }
    return { self, total };
  }

  /** What choosing each thread, or each module, would show beside the rest of the selection. */
  timesOfChoices() {
    const { tree, inModules, functions, profile } = this;
    const threads = new Float64Array(profile.threads.length);
    const modules = new Float64Array(profile.modules.length);
    for (const root of this.rootsOfMetrics()) {
      const hasThread = this.hasThread(root.thread);
      for (let node = root.node; node < tree.end[root.node]; node++) {
        const { module } = functions[tree.fn[node]];
        if (root.thread !== NONE && inModules[tree.fn[node]]) {
          threads[root.thread] += tree.self[node];
        }
        if (module !== NONE && hasThread) {
          modules[module] += tree.self[node];
        }
      }
    }
    return { threads, modules };
  }

  /** The functions that the table lists. One with no figures at all is there on request (-z), or
   * because it calls others, so it is listed as long as no thread or module is chosen. */
  listedFunctions() {
    const { functions, profile } = this;
    const inAnyMetric = sumOfTimeRows(functions.length, profile.metrics.map(({ times }) => times));
    return [...functions.keys()].filter((fn) => functions[fn].kind !== "frame" &&
      (this.times.total[fn] > 0 || this.calls[fn] > 0 ||
       (!this.isNarrowed && inAnyMetric.total[fn] === 0)));
  }

  /** @param {number} fn @param {"self" | "total"} part @returns {Time} */
  timeOf(fn, part) {
    const verdict = (this.profile.comparison?.verdicts[fn] ?? 0) & VERDICT_BITS[part];
    return { now: this.times[part][fn], old: this.oldTimes[part][fn], verdict: verdict !== 0 };
  }

  /** The time of the stacks that have any of some functions. @param {Uint8Array} isAmong */
  timeUnder(isAmong) {
    const { tree, now } = this;
    let time = 0;
    for (let node = 0; node < tree.size;) {
      const counts = isAmong[tree.fn[node]];
      time += counts ? now.total[node] : 0;
      node = counts ? tree.end[node] : node + 1;
    }
    return time;
  }

  /** The time under the nodes of each key, counted once however often a stack has the key.
   * @param {Iterable<number>} nodes In order. @param {(node: number) => number} keyOf */
  totalsBy(nodes, keyOf) {
    /** @type {Map<number, Time & {end: number}>} */
    const totals = new Map();
    for (const node of nodes) {
      const key = keyOf(node);
      const sum = totals.get(key) ?? { now: 0, old: 0, end: 0 };
      if (node >= sum.end && this.now.total[node] + this.old.total[node] > 0) {
        sum.now += this.now.total[node];
        sum.old += this.old.total[node];
        sum.end = this.tree.end[node];
        totals.set(key, sum);
      }
    }
    return totals;
  }

  /** @param {number} fn @param {"caller" | "callee"} side */
  neighbourTimesFromTree(fn, side) {
    const { tree } = this;
    const nodes = tree.nodesOf(fn);
    if (side === "caller") {
      return this.totalsBy(nodes.filter((node) => tree.parent[node] !== NONE),
        (node) => tree.fn[tree.parent[node]]);
    }
    const children = [];
    for (const node of nodes) {
      for (let child = node + 1; child < tree.end[node]; child = tree.end[child]) {
        children.push(child);
      }
    }
    return this.totalsBy(Int32Array.from(children).sort(), (node) => tree.fn[node]);
  }

  /** A function's callers or callees, the heaviest first. As in the text report, its calls to
   * itself have no time. @param {number} fn @param {"caller" | "callee"} side */
  neighbours(fn, side) {
    /** @param {{caller: number, callee: number}} arc */
    const isNear = (arc) => (side === "caller" ? arc.callee : arc.caller) === fn;
    /** @type {Map<number, Neighbour>} */
    const found = new Map();
    /** @param {number} other @param {number | null} calls @param {number} now */
    const add = (other, calls, now, old = 0) => {
      const sum = found.get(other) ?? { fn: other, calls: null, now: 0, old: 0 };
      sum.calls = calls === null ? sum.calls : calls + (sum.calls ?? 0);
      sum.now += other === fn ? 0 : now;
      sum.old += other === fn ? 0 : old;
      found.set(other, sum);
    };
    for (const call of this.selectedCalls) {
      if (isNear(call) && call.caller !== NONE) {
        add(call[side], call.count, 0);
      }
    }
    if (!this.isNarrowed && this.metrics.every((metric) => metric.arcs)) {
      for (const { arcs } of this.metrics) {
        arcs?.forEach((arc) => isNear(arc) && add(arc[side], null, arc.time));
      }
    } else {
      for (const [other, { now, old }] of this.neighbourTimesFromTree(fn, side)) {
        add(other, null, now, old);
      }
    }
    return [...found.values()].sort(
      (a, b) => b.now + b.old - a.now - a.old || (b.calls ?? 0) - (a.calls ?? 0));
  }

  /** arcprof judges only functions and the whole run. A part of a function's time, such as a frame,
   * counts as changed if the function did, and the part moved by two standard errors.
   * @param {Time} time Without a verdict or a function, it is that of the whole run. */
  isSignificant({ now, old, fn = NONE, verdict }) {
    const { comparison } = this.profile;
    if (comparison === null || verdict !== undefined || fn === NONE) {
      return verdict ?? comparison?.significant ?? false;
    }
    const variance = old * comparison.old.sample_period + now * comparison.new.sample_period;
    return comparison.verdicts[fn] !== 0 && (now - old) ** 2 > 4 * variance;
  }
}
