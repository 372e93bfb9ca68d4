// Draws the flame graph, and turns the pointer and the keys into a zoom and a chosen function.
import { describeChange } from "./columns.js";
import { byId, element, formatCountOf, formatPercent, formatTime } from "./format.js";
import { FrameTree } from "./frames.js";
import { NONE, PROFILER } from "./model.js";

/**
 * @typedef {import("./frames.js").Frame} FlameFrame
 * @typedef {{frame: FlameFrame | null, x: number, width: number}} Box Without a frame, it stands
 *   for all the siblings that are too narrow to draw.
 */

const FRAME_HEIGHT = 19;
const LEAST_ROWS = 10;
const LEAST_WIDTH = 1.5;
const LIBRARY_HUES = [205, 150, 275, 180, 325, 95, 240];
export const WORSE_HUE = 2;
export const BETTER_HUE = 214;

/** @param {number} hue @param {number} saturation @param {number} strength From 0 to 1. */
export function frameColour(hue, saturation, strength) {
  return document.documentElement.classList.contains("dark")
    ? `hsl(${hue} ${saturation * 0.68}% ${17 + 24 * strength}%)`
    : `hsl(${hue} ${saturation}% ${95 - 27 * strength}%)`;
}

/** The executable is warm, and libraries are cool. @param {number} module */
export function moduleHue(module) {
  return module === 0 ? 27 : LIBRARY_HUES[(module - 1) % LIBRARY_HUES.length];
}

/** From 0 to 1, so that a function keeps its colour everywhere. @param {string} name */
function nameShade(name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) {
    hash = Math.imul(hash ^ name.charCodeAt(i), 0x9e3779b1);
  }
  return (hash >>> 0) / 2 ** 32;
}

/** Names differ more at their ends than at their starts.
 * @param {string} name @param {number} length */
function shortened(name, length) {
  const head = Math.floor(length / 4);
  return `${name.slice(0, head)}…${name.slice(name.length - length + head)}`;
}

export class Flame {
  /** @param {import("./model.js").Model} model
   * @param {(fn: number) => void} onChoose @param {() => void} onZoom */
  constructor(model, onChoose, onZoom) {
    this.model = model;
    this.onChoose = onChoose;
    this.onZoom = onZoom;
    this.view = byId("flame");
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
    this.frames = new FrameTree(model, { inverted: false, flattened: false, focus: NONE });
    this.zoomed = this.cursor = this.frames.root;
    this.chosen = NONE;
    /** By function; null without a search. @type {boolean[] | null} */
    this.matches = null;
    /** Laid out only as far down as the view has been. @type {Box[][]} */
    this.rows = [];

    new ResizeObserver(() => this.layOutAgain()).observe(this.view);
    this.view.addEventListener("scroll", () => this.draw());
    this.view.addEventListener("keydown", (event) => this.onKey(event));
    this.canvas.addEventListener("mousemove", (event) => this.showTooltip(event));
    this.canvas.addEventListener("mouseleave", () => { byId("tooltip").hidden = true; });
    this.canvas.addEventListener("click", (event) => this.zoomTo(this.boxAt(event)?.frame));
  }

  /** @param {Partial<import("./frames.js").Shape>} change */
  show(change) {
    this.frames = new FrameTree(this.model, { ...this.frames, ...change });
    this.zoomTo(this.frames.root);
  }

  /** A shallow graph leaves its room to the tables. */
  fitHeight() {
    const height = Math.max(this.rows.length + 1, LEAST_ROWS) * FRAME_HEIGHT;
    if (height < this.view.clientHeight) {
      this.view.style.height = `${height}px`;
    }
  }

  /** @param {FlameFrame | null | undefined} frame */
  zoomTo(frame) {
    if (frame) {
      this.zoomed = frame;
      byId("tooltip").hidden = true;
      this.layOutAgain();
      this.moveTo(frame);
      this.onZoom();
    }
  }

  /** @param {FlameFrame} frame */
  moveTo(frame) {
    this.cursor = frame;
    const top = frame.depth * FRAME_HEIGHT;
    const least = top + 4 * FRAME_HEIGHT - this.view.clientHeight;
    this.view.scrollTop = Math.min(Math.max(this.view.scrollTop, least), top);
    this.view.setAttribute("aria-label",
      `Flame graph: ${this.nameOf(frame)}, ${this.timeOf(frame)}`);
    if (frame.fn === NONE) {
      this.draw();
    } else {
      this.onChoose(frame.fn);
    }
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { cursor } = this;
    const row = (this.rows[cursor.depth] ?? []).flatMap((box) => box.frame ?? []);
    /** @type {Record<string, FlameFrame | null | undefined>} */
    const moves = {
      ArrowUp: cursor.parent,
      ArrowDown: this.rows[cursor.depth + 1]?.find((box) => box.frame?.parent === cursor)?.frame,
      ArrowLeft: row[row.indexOf(cursor) - 1],
      ArrowRight: row[row.indexOf(cursor) + 1],
    };
    if (event.key in moves) {
      this.moveTo(moves[event.key] ?? cursor);
    } else if (event.key === "Enter" || event.key === "Backspace") {
      this.zoomTo(event.key === "Enter" ? cursor : this.zoomed.parent);
    } else {
      return;
    }
    event.preventDefault();
  }

  layOutAgain() {
    const width = this.canvas.clientWidth;
    this.rows = [];
    /** @type {FlameFrame | null} */
    let frame = this.zoomed;
    for (; frame; frame = frame.parent) {
      this.rows.push([{ frame, x: 0, width }]);
    }
    this.rows.reverse();
    this.draw();
  }

  /** @param {Box[]} above */
  rowBeneath(above) {
    /** @type {Box[]} */
    const row = [];
    for (const box of above) {
      if (!box.frame) {
        continue;
      }
      let x = box.x;
      let narrow = 0;
      for (const frame of this.frames.childrenOf(box.frame)) {
        const width = box.width * frame.width / box.frame.width;
        if (width < LEAST_WIDTH) {
          narrow += width;
        } else {
          row.push({ frame, x, width });
          x += width;
        }
      }
      if (narrow >= LEAST_WIDTH) {
        row.push({ frame: null, x, width: narrow });
      }
    }
    return row;
  }

  /** @param {number} depth */
  layOutTo(depth) {
    const { rows } = this;
    while (rows.length <= depth && rows.at(-1)?.length) {
      rows.push(this.rowBeneath(rows[rows.length - 1]));
    }
    byId("flame-extent").style.height = `${(rows.length - 1) * FRAME_HEIGHT}px`;
  }

  /** @param {FlameFrame} frame */
  nameOf(frame) {
    if (frame.fn !== NONE) {
      return this.model.functions[frame.fn].label;
    }
    const { focus, leftOut } = this.frames;
    return focus === NONE && leftOut !== NONE ? `all but ${PROFILER}` : "all";
  }

  /** @param {FlameFrame} frame */
  timeOf(frame) {
    const { model } = this;
    const { comparison, unit } = model.profile;
    return comparison ? describeChange(model, frame)
      : `${formatTime(frame.now, unit)} (${formatPercent(frame.now, model.now.whole)})`;
  }

  /** @param {FlameFrame} frame */
  isDimmed(frame) {
    if (this.matches) {
      return !this.matches[frame.fn];
    }
    return frame.depth < this.zoomed.depth || (frame.fn !== NONE && !this.model.inModule(frame.fn));
  }

  /** @param {FlameFrame} frame */
  colourOf(frame) {
    const { model } = this;
    const dimmed = this.isDimmed(frame);
    if (model.isSignificant(frame)) {
      const change = (frame.now - frame.old) / frame.width;
      return frameColour(change > 0 ? WORSE_HUE : BETTER_HUE, 85,
        dimmed ? 0.1 : 0.25 + 0.65 * Math.sqrt(Math.abs(change)));
    }
    const module = model.functions[frame.fn]?.module ?? null;
    if (module === null) {
      return frameColour(220, 12, dimmed ? 0.05 : 0.4);
    }
    const shade = nameShade(this.nameOf(frame));
    return frameColour(moduleHue(module) + 28 * (shade - 0.5), dimmed ? 25 : module ? 62 : 92,
      dimmed ? 0.08 : 0.9 - 0.15 * shade);
  }

  /** @param {CanvasRenderingContext2D} pen @param {Box} box @param {number} y
   * @param {CSSStyleDeclaration} style */
  drawBox(pen, { frame, x, width }, y, style) {
    const left = Math.round(x);
    const inner = Math.max(Math.round(x + width) - left - 1, 1);
    pen.fillStyle = frame ? this.colourOf(frame) : frameColour(220, 12, 0.15);
    pen.fillRect(left, y, inner, FRAME_HEIGHT - 1);
    if (frame && frame.fn === this.chosen && frame.fn !== NONE) {
      pen.lineWidth = frame === this.cursor ? 2 : 1;
      pen.strokeRect(left + 0.5, y + 0.5, inner - 1, FRAME_HEIGHT - 2);
    }
    if (inner < 32) {
      return;
    }
    const room = inner - 8;
    const name = frame ? this.nameOf(frame) : "narrower frames";
    const nameWidth = pen.measureText(name).width;
    const fits = Math.floor(name.length * (room - 10) / nameWidth);
    pen.fillStyle = style.getPropertyValue(!frame || this.isDimmed(frame) ? "--faint" : "--text");
    pen.fillText(nameWidth <= room ? name : shortened(name, fits), left + 4, y + 13, room);
    const time = frame && room - nameWidth > 50 ? this.timeOf(frame) : "";
    const timeWidth = pen.measureText(time).width;
    if (nameWidth + timeWidth + 16 <= room) {
      pen.globalAlpha = 0.72;
      pen.fillText(time, left + 4 + room - timeWidth, y + 13);
      pen.globalAlpha = 1;
    }
  }

  draw() {
    const { canvas, view } = this;
    const screenful = Math.ceil(view.clientHeight / FRAME_HEIGHT) + 1;
    this.layOutTo(Math.max(view.scrollTop / FRAME_HEIGHT, this.zoomed.depth) + 4 * screenful);
    canvas.style.height = `${view.clientHeight}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = view.clientHeight * devicePixelRatio;

    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const style = getComputedStyle(view);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${style.fontFamily}`;
    pen.strokeStyle = style.getPropertyValue("--text");
    const top = Math.round(view.scrollTop);
    const first = Math.floor(top / FRAME_HEIGHT);
    this.rows.slice(first, first + screenful).forEach((row, i) => {
      for (const box of row) {
        this.drawBox(pen, box, (first + i) * FRAME_HEIGHT - top, style);
      }
    });
  }

  /** @param {MouseEvent} event */
  boxAt(event) {
    const row = this.rows[Math.floor((event.offsetY + this.view.scrollTop) / FRAME_HEIGHT)];
    return row?.find((box) => event.offsetX >= box.x && event.offsetX < box.x + box.width);
  }

  /** @param {MouseEvent} event */
  showTooltip(event) {
    const tooltip = byId("tooltip");
    const frame = this.boxAt(event)?.frame;
    tooltip.hidden = !frame;
    if (!frame) {
      return;
    }
    const { unit, modules } = this.model.profile;
    tooltip.replaceChildren(element("b", "", this.nameOf(frame)),
      element("div", "", `${this.timeOf(frame)} on this path`));
    const fn = this.model.functions[frame.fn];
    if (fn && fn.module !== null) {
      const calls = fn.calls ? `, ${fn.incomplete ? "≥ " : ""}${formatCountOf(fn.calls, "call")}`
        : "";
      tooltip.append(element("div", "faint",
        `In all: self ${formatTime(fn.self, unit)}, total ${formatTime(fn.total, unit)}${calls}`),
      element("div", "faint", modules[fn.module]),
      element("div", "faint", fn.label === fn.name ? "" : fn.name));
    }
    tooltip.style.left = "0"; // so that its width is not squeezed by the edge
    tooltip.style.left = `${Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 8)}px`;
    tooltip.style.top = `${event.clientY + 18}px`;
  }
}
