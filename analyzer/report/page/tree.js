// The tree of call paths. It can have millions of nodes, so it is a set of typed arrays.
import { PackedList } from "./packed.js";

/**
 * @typedef {{node: number, thread: number, metric: number}} Root Its descendants share both.
 * @typedef {{nodeCount: number, nodes: string, locations: string, stepsPerUnit: number}} PackedTree
 *   A location is a function, a file and a line. A node is the number of levels to go up from the
 *   last one's children, a location, its self time in steps and, for a root, its thread.
 */

export const NONE = -1;
const LINES_PER_FILE = 2 ** 32;

/** A line key is one number that sorts by file and line.
 * @param {number} file @param {number} line */
export function lineKey(file, line) {
  return file === NONE ? NONE : file * LINES_PER_FILE + line;
}

/** @param {number} key */
export function splitLineKey(key) {
  return { file: Math.floor(key / LINES_PER_FILE), line: key % LINES_PER_FILE };
}

/** The nodes are in preorder, so that the subtree of node n is n up to end[n]. */
export class Tree {
  /** @param {number} size */
  constructor(size) {
    this.size = size;
    this.parent = new Int32Array(size);
    this.end = new Int32Array(size);
    this.fn = new Int32Array(size);
    this.line = new Float64Array(size); // a line key
    this.self = new Float64Array(size);
    this.oldSelf = new Float64Array(size); // 0 except in a comparison
    /** @type {Root[]} */
    this.roots = [];
  }

  /** The trees of several metrics, one after another. @param {PackedTree[]} metrics */
  static unpack(metrics) {
    const tree = new Tree(metrics.reduce((sum, metric) => sum + metric.nodeCount, 0));
    let first = 0;
    metrics.forEach((metric, i) => {
      tree.unpackMetric(metric, i, first);
      first += metric.nodeCount;
    });
    tree.findEnds();
    return tree;
  }

  /** @param {PackedTree} packed @param {number} metric @param {number} first */
  unpackMetric(packed, metric, first) {
    const functions = [];
    const lines = [];
    for (const list = new PackedList(packed.locations); !list.atEnd;) {
      functions.push(list.next());
      lines.push(lineKey(list.nextIndex(), list.next()));
    }
    const list = new PackedList(packed.nodes);
    for (let node = first; node < first + packed.nodeCount; node++) {
      let parent = node === first ? NONE : node - 1;
      for (let levels = list.next(); levels > 0; levels--) {
        parent = this.parent[parent];
      }
      const location = list.next();
      this.parent[node] = parent;
      this.fn[node] = functions[location];
      this.line[node] = lines[location];
      this.self[node] = list.next() / packed.stepsPerUnit;
      if (parent === NONE) {
        this.roots.push({ node, thread: list.nextIndex(), metric });
      }
    }
  }

  /** @param {[parent: number | null, fn: number, oldSelf: number, self: number][]} rows
   *   Parents come first. */
  static fromRows(rows) {
    const tree = new Tree(rows.length);
    const sizes = new Int32Array(rows.length).fill(1);
    for (let i = rows.length - 1; i >= 0; i--) {
      const parent = rows[i][0];
      if (parent !== null) {
        sizes[parent] += sizes[i];
      }
    }
    const nodes = new Int32Array(rows.length);
    const nextFree = new Int32Array(rows.length + 1); // by parent plus one
    rows.forEach(([parent, fn, oldSelf, self], i) => {
      const node = nodes[i] = nextFree[(parent ?? NONE) + 1];
      nextFree[(parent ?? NONE) + 1] += sizes[i];
      nextFree[i + 1] = node + 1;
      tree.parent[node] = parent === null ? NONE : nodes[parent];
      tree.fn[node] = fn;
      tree.self[node] = self;
      tree.oldSelf[node] = oldSelf;
      if (parent === null) {
        tree.roots.push({ node, thread: NONE, metric: 0 });
      }
    });
    tree.line.fill(NONE);
    tree.findEnds();
    return tree;
  }

  findEnds() {
    const { parent, end } = this;
    for (let node = this.size - 1; node >= 0; node--) {
      end[node] ||= node + 1;
      if (parent[node] !== NONE) {
        end[parent[node]] ||= end[node];
      }
    }
  }

  /** Adds up times. @param {Float64Array} self By node. */
  weigh(self) {
    const { parent } = this;
    const total = self.slice();
    let whole = 0;
    for (let node = this.size - 1; node >= 0; node--) {
      if (parent[node] === NONE) {
        whole += total[node];
      } else {
        total[parent[node]] += total[node];
      }
    }
    return { self, total, whole };
  }

  /** The nodes of a function, in order. @param {number} fn */
  nodesOf(fn) {
    const nodes = [];
    for (let node = this.fn.indexOf(fn); node >= 0; node = this.fn.indexOf(fn, node + 1)) {
      nodes.push(node);
    }
    return nodes;
  }
}
