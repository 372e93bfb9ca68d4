// The frames of a flame graph: paths merged by function, from the callers down or from the callees
// up. A frame's children are worked out when they are first drawn.
import { NONE, PROFILER } from "./model.js";

/**
 * @typedef {import("./model.js").Model} Model
 * @typedef {object} Shape
 * @property {boolean} inverted
 * @property {boolean} flattened A function's calls to itself are one frame.
 * @property {number} focus The function to start from, or NONE.
 */

export class Frame {
  /** @param {number} fn NONE for the root. @param {Frame | null} parent */
  constructor(fn, parent) {
    this.fn = fn;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.now = 0;
    this.old = 0;
    /** The nodes of the tree that it merges. @type {number[]} */
    this.nodes = [];
    /** For each, the node whose time it carries. @type {number[]} */
    this.origins = [];
    /** The widest first. @type {Frame[] | null} */
    this.children = null;
  }

  get width() {
    return this.now + this.old;
  }
}

export class FrameTree {
  /** @param {Model} model @param {Shape} shape */
  constructor(model, { inverted, flattened, focus }) {
    this.model = model;
    this.inverted = inverted;
    this.flattened = flattened;
    this.focus = focus;
    const part = inverted && focus === NONE ? "self" : "total";
    this.now = model.now[part];
    this.old = model.old[part];
    // The profiler's own time has no callers, and would only squeeze the rest.
    this.leftOut = model.functions.findIndex((fn) => fn.name === PROFILER);
    this.root = new Frame(NONE, null);
    for (const child of this.childrenOf(this.root)) {
      this.root.now += child.now;
      this.root.old += child.old;
    }
  }

  /** @param {(node: number, origin: number) => void} visit */
  visitFirstNodes(visit) {
    const { tree } = this.model;
    const everyNode = this.inverted && this.focus === NONE;
    for (let node = 0; node < tree.size;) {
      const starts = this.focus === NONE ? tree.fn[node] !== this.leftOut
        : tree.fn[node] === this.focus;
      if (starts) {
        visit(node, node);
      }
      node = starts && !everyNode ? tree.end[node] : node + 1;
    }
  }

  /** @param {Frame} frame @param {(node: number, origin: number) => void} visit */
  visitNextNodes(frame, visit) {
    const { parent, end, fn } = this.model.tree;
    /** @param {number} node */
    const isSkipped = (node) => this.flattened && fn[node] === frame.fn;
    frame.nodes.forEach((node, i) => {
      if (this.inverted) {
        let caller = parent[node];
        while (isSkipped(caller)) {
          caller = parent[caller];
        }
        if (caller !== NONE) {
          visit(caller, frame.origins[i]);
        }
        return;
      }
      for (let next = node + 1; next < end[node]; next = isSkipped(next) ? next + 1 : end[next]) {
        if (!isSkipped(next)) {
          visit(next, next);
        }
      }
    });
  }

  /** @param {Frame} frame */
  childrenOf(frame) {
    if (frame.children) {
      return frame.children;
    }
    /** @type {Map<number, Frame>} */
    const children = new Map();
    /** @param {number} node @param {number} origin */
    const add = (node, origin) => {
      if (this.now[origin] + this.old[origin] > 0) {
        const fn = this.model.tree.fn[node];
        const child = children.get(fn) ?? new Frame(fn, frame);
        children.set(fn, child);
        child.now += this.now[origin];
        child.old += this.old[origin];
        child.nodes.push(node);
        child.origins.push(origin);
      }
    };
    if (frame.parent) {
      this.visitNextNodes(frame, add);
    } else {
      this.visitFirstNodes(add);
    }
    frame.children = [...children.values()].sort((a, b) => b.width - a.width || a.fn - b.fn);
    return frame.children;
  }
}
