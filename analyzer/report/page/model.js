// The profile as the thread and module filters leave it, and sums over its tree of paths.

/**
 * @typedef {import("./data.js").Profile} Profile
 * @typedef {{now: number, old: number}} Time `old` is 0 except in a comparison.
 * @typedef {Time & {fn: number, calls: number | null}} Neighbour
 */

export const NONE = -1;
export const PROFILER = "<profiler>";

/** The paths in preorder, so that the subtree of node n is n up to end[n]. */
class Tree {
  /** @param {import("./data.js").PathRow[]} rows Parents first. */
  constructor(rows) {
    this.size = rows.length;
    this.parent = new Int32Array(this.size);
    this.fn = new Int32Array(this.size);
    this.end = new Int32Array(this.size);
    this.row = new Int32Array(this.size);

    const sizes = new Int32Array(this.size).fill(1);
    for (let i = this.size - 1; i >= 0; i--) {
      const parent = rows[i][0];
      if (parent !== null) {
        sizes[parent] += sizes[i];
      }
    }
    const positions = new Int32Array(this.size);
    const nextFree = new Int32Array(this.size + 1); // by parent plus one
    for (let i = 0; i < this.size; i++) {
      const parent = rows[i][0] ?? NONE;
      const node = positions[i] = nextFree[parent + 1];
      nextFree[parent + 1] += sizes[i];
      nextFree[i + 1] = node + 1;
      this.parent[node] = parent === NONE ? NONE : positions[parent];
      this.fn[node] = rows[i][1];
      this.end[node] = node + sizes[i];
      this.row[node] = i;
    }
  }

  /** Self and total time of each node. @param {(node: number) => number} selfOf */
  weigh(selfOf) {
    const self = new Float64Array(this.size);
    const total = new Float64Array(this.size);
    let whole = 0;
    for (let node = this.size - 1; node >= 0; node--) {
      self[node] = selfOf(node);
      total[node] += self[node];
      whole += self[node];
      if (this.parent[node] !== NONE) {
        total[this.parent[node]] += total[node];
      }
    }
    return { self, total, whole };
  }
}

export class Model {
  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.tree = new Tree(profile.paths);
    this.thread = NONE;
    this.module = NONE;
    this.functions = profile.functions;
    this.arcCalls = profile.arcs.map((arc) => arc[2]);
    this.now = this.tree.weigh((node) => this.path(node)[2]);
    this.old = this.tree.weigh((node) => profile.comparison?.oldSelf[this.tree.row[node]] ?? 0);
  }

  /** @param {number} node */
  path(node) {
    return this.profile.paths[this.tree.row[node]];
  }

  /** Keeps one thread's stacks, and those that enter one module. NONE keeps all.
   * @param {number} thread @param {number} module */
  filter(thread, module) {
    const { tree, profile } = this;
    this.thread = thread;
    this.module = module;
    const entered = new Uint8Array(tree.size);
    for (let node = 0; node < tree.size; node++) {
      entered[node] = entered[tree.parent[node]] || Number(this.inModule(tree.fn[node]));
    }
    this.now = tree.weigh((node) => {
      const path = this.path(node);
      return entered[node] && (thread === NONE || path[3] === thread) ? path[2] : 0;
    });
    this.arcCalls = profile.arcs.map((arc) => (thread === NONE || arc[2] === null ? arc[2] : 0));
    this.functions = thread === NONE ? profile.functions : this.functionsOfThread();
  }

  functionsOfThread() {
    const { tree, profile } = this;
    const functions = profile.functions.map(
      (fn) => ({ ...fn, calls: 0, recursiveCalls: 0, self: 0, total: 0 }));
    for (const [arc, thread, calls] of profile.threadCalls) {
      if (thread === this.thread) {
        const [caller, callee] = profile.arcs[arc];
        this.arcCalls[arc] = (this.arcCalls[arc] ?? 0) + calls;
        functions[callee].calls += calls;
        functions[callee].recursiveCalls += caller === callee ? calls : 0;
      }
    }
    for (let node = 0; node < tree.size; node++) {
      functions[tree.fn[node]].self += this.now.self[node];
    }
    for (const [fn, time] of this.totalsBy((node) => tree.fn[node])) {
      functions[fn].total = time.now;
    }
    return functions;
  }

  /** @param {number} fn */
  inModule(fn) {
    return this.module === NONE || this.profile.functions[fn].module === this.module;
  }

  /** The time under the nodes of each key, counted once however often a stack has the key.
   * @param {(node: number) => number} keyOf NONE leaves a node out. */
  totalsBy(keyOf) {
    /** @type {Map<number, Time & {end: number}>} */
    const totals = new Map();
    for (let node = 0; node < this.tree.size; node++) {
      const key = keyOf(node);
      if (key === NONE) {
        continue;
      }
      const sum = totals.get(key) ?? { now: 0, old: 0, end: 0 };
      if (node >= sum.end) {
        sum.now += this.now.total[node];
        sum.old += this.old.total[node];
        sum.end = this.tree.end[node];
        totals.set(key, sum);
      }
    }
    return totals;
  }

  /** @param {number} fn @param {"callers" | "callees"} side @returns {Neighbour[]} */
  neighbours(fn, side) {
    const { tree, profile } = this;
    const [near, far] = side === "callers" ? [1, 0] : [0, 1];
    /** @type {Map<number, Neighbour>} */
    const found = new Map();
    // Arcs are exact where estimated paths are not, but only paths have threads and old times.
    const byPaths = this.thread !== NONE || profile.comparison !== null;
    profile.arcs.forEach((arc, i) => {
      if (arc[near] === fn && (!byPaths || this.arcCalls[i])) {
        const other = Number(arc[far]);
        found.set(other, { fn: other, calls: this.arcCalls[i], now: byPaths ? 0 : arc[3], old: 0 });
      }
    });
    const times = !byPaths ? [] : this.totalsBy((node) => {
      const ends = [tree.fn[tree.parent[node]] ?? NONE, tree.fn[node]];
      return ends[near] === fn ? ends[far] : NONE;
    });
    for (const [other, { now, old }] of times) {
      if (now + old > 0) {
        found.set(other, { fn: other, calls: found.get(other)?.calls ?? null, now, old });
      }
    }
    return [...found.values()].sort(
      (a, b) => b.now + b.old - a.now - a.old || (b.calls ?? 0) - (a.calls ?? 0));
  }

  /** As comparison_is_significant() in comparison.c. @param {Time} time */
  isSignificant({ now, old }) {
    const sides = this.profile.comparison;
    return sides !== null &&
      (now - old) ** 2 > 4 * (old * sides.old.sample_period + now * sides.new.sample_period);
  }
}
