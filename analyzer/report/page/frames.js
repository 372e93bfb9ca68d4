// The frames of a flame graph: paths merged by function, from the callers down or from the callees
// up. A frame's children are worked out when they are first drawn.
import { groupByName, hashOfText } from "./format.js";
import { PROFILER } from "./model.js";
import { NONE } from "./tree.js";

/**
 * @typedef {import("./model.js").Model} Model
 * @typedef {object} Shape
 * @property {boolean} inverted
 * @property {boolean} flattened A function's calls to itself are one frame.
 * @property {boolean} byThread Each thread, or pool of threads, has a frame beneath the root.
 * @property {number} focus The function to start from, or NONE.
 */

export class Frame {
  /** @param {number} fn NONE for the root and for threads. @param {string} title
   * @param {Frame | null} parent */
  constructor(fn, title, parent) {
    this.fn = fn;
    this.title = title;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.now = 0;
    this.old = 0;
    /** In a comparison, set if its time is a function's total. @type {boolean | undefined} */
    this.verdict = undefined;
    /** The nodes of the tree that it merges. Without a function, its roots. @type {number[]} */
    this.nodes = [];
    /** For each, the node whose time it carries. @type {number[]} */
    this.origins = [];
    /** The widest first. @type {Frame[] | null} */
    this.children = null;
  }

  /** Stands for the frame in a path, whose titles could make an address of many kilobytes. */
  get id() {
    return hashOfText(this.title).toString(36);
  }

  /** The ids from beneath the root down to it. */
  get path() {
    const ids = [];
    for (let frame = /** @type {Frame} */ (this); frame.parent; frame = frame.parent) {
      ids.push(frame.id);
    }
    return ids.reverse();
  }

  /** @param {Frame[]} children */
  adopt(children) {
    this.children = children;
    for (const child of children) {
      this.now += child.now;
      this.old += child.old;
    }
  }

  get width() {
    return this.now + this.old;
  }
}

export class FrameTree {
  /** @param {Model} model @param {Shape} shape */
  constructor(model, { inverted, flattened, byThread, focus }) {
    this.model = model;
    this.inverted = inverted;
    this.flattened = flattened;
    this.focus = focus;
    const part = inverted && focus === NONE ? "self" : "total";
    this.now = model.now[part];
    this.old = model.old[part];
    // The profiler's own time has no callers, and would only squeeze the rest.
    this.leftOut = model.functions.findIndex((fn) => fn.name === PROFILER);
    const lacksProfiler = focus === NONE && model.times.total[this.leftOut] > 0;
    this.root = new Frame(NONE, lacksProfiler ? `all but ${PROFILER}` : "all", null);
    this.root.verdict = focus === NONE ? undefined : model.timeOf(focus, "total").verdict;
    this.root.nodes = model.selectedRoots().map(({ node }) => node);
    this.root.adopt(byThread ? this.framesOfThreads() : this.childrenOf(this.root));
  }

  /** They keep the threads' order, so that a pool of idle ones does not come before main. */
  framesOfThreads() {
    const roots = this.model.selectedRoots();
    const threads = [...new Set(roots.map(({ thread }) => thread))].sort((a, b) => a - b);
    const names = threads.map((thread) => this.model.profile.threads[thread] ?? "<unrecorded>");
    /** @type {Map<number, Frame>} */
    const frameOfThread = new Map();
    const frames = groupByName(names).map(({ title, members }) => {
      const frame = new Frame(NONE, `thread${members.length > 1 ? "s" : ""} ${title}`, this.root);
      members.forEach((member) => frameOfThread.set(threads[member], frame));
      return frame;
    });
    roots.forEach(({ node, thread }) => frameOfThread.get(thread)?.nodes.push(node));
    frames.forEach((frame) => frame.adopt(this.childrenOf(frame)));
    return frames.filter((frame) => frame.width > 0);
  }

  /** The frame at the end of a path, or the last one on it that there is. @param {string[]} ids */
  frameAt(ids) {
    let frame = this.root;
    for (const id of ids) {
      const next = this.childrenOf(frame).find((child) => child.id === id);
      if (!next) {
        break;
      }
      frame = next;
    }
    return frame;
  }

  /** @param {number} root @param {(node: number, origin: number) => void} visit */
  visitFirstNodes(root, visit) {
    const { tree } = this.model;
    const everyNode = this.inverted && this.focus === NONE;
    for (let node = root; node < tree.end[root];) {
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
    /** @param {number} fn */
    const addChild = (fn) => {
      const child = new Frame(fn, this.model.functions[fn].title, frame);
      children.set(fn, child);
      return child;
    };
    /** @param {number} node @param {number} origin */
    const add = (node, origin) => {
      if (this.now[origin] + this.old[origin] > 0) {
        const fn = this.model.tree.fn[node];
        const child = children.get(fn) ?? addChild(fn);
        child.now += this.now[origin];
        child.old += this.old[origin];
        child.nodes.push(node);
        child.origins.push(origin);
      }
    };
    if (frame.fn === NONE) {
      frame.nodes.forEach((root) => this.visitFirstNodes(root, add));
    } else {
      this.visitNextNodes(frame, add);
    }
    frame.children = [...children.values()].sort((a, b) => b.width - a.width || a.fn - b.fn);
    return frame.children;
  }
}
