// Draws the flame graph, and reports what the pointer and the keys pick in it.
import { colourOfFrame, greyColour } from "./colours.js";
import { describeChange } from "./columns.js";
import { byId, formatPercent, formatTime, shortened } from "./format.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { NONE } from "./tree.js";

/**
 * @typedef {import("./frames.js").Frame} FlameFrame
 * @typedef {{frame: FlameFrame | null, x: number, width: number}} Box Without a frame, it stands
 *   for all the siblings that are too narrow to draw.
 */

const FRAME_HEIGHT = 19;
const LEAST_ROWS = 10;
const LEAST_WIDTH = 1.5;
const CONTEXT_ROWS = 3;
const TRUNK_SHARE = 0.98;

/** Cuts a title to about `length` characters. Template arguments and parameters go first, since
 * a piece of them says nothing. @param {string} title @param {number} length */
function cutTitle(title, length) {
  if (title.startsWith("<")) {
    return `${title.slice(0, length)}…`; // Marks, such as "<lock wait>", differ at their starts.
  }
  let kept = "";
  let depth = 0;
  for (const character of title.includes("operator") ? "" : title) {
    depth += Number("<(".includes(character));
    kept += depth > 0 ? "" : character;
    depth -= Number(depth > 0 && ">)".includes(character));
  }
  kept = kept.trimEnd();
  return kept && kept.length < length ? `${kept}…` : shortened(kept || title, length);
}

export class Flame {
  /** @param {import("./frames.js").FrameTree} frames
   * @param {(fn: number) => void} onChoose @param {(frame: FlameFrame) => void} onZoom */
  constructor(frames, onChoose, onZoom) {
    this.frames = frames;
    this.onChoose = onChoose;
    this.onZoom = onZoom;
    this.view = byId("flame");
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
    this.zoomed = this.cursor = frames.root;
    this.chosen = NONE;
    /** By function; null without a search. @type {Uint8Array | null} */
    this.matches = null;
    /** Laid out only as far down as the view has been. @type {Box[][]} */
    this.rows = [];
    this.layOutAgain();
    this.scrollToStart();

    new ResizeObserver(() => {
      this.layOutAgain();
      this.draw();
    }).observe(this.view);
    for (const type of ["scroll", "focus", "blur"]) {
      this.view.addEventListener(type, () => this.draw());
    }
    this.view.addEventListener("keydown", (event) => this.onKey(event));
    this.canvas.addEventListener("mousemove", (event) => this.onPointerMove(event));
    this.canvas.addEventListener("mouseleave", hideTooltip);
    this.canvas.addEventListener("click", (event) => {
      const frame = this.boxAt(event)?.frame;
      if (frame) {
        onZoom(frame);
      }
    });
  }

  /** It does not draw.
   * @param {import("./frames.js").FrameTree} frames @param {FlameFrame} zoomed */
  zoomTo(frames, zoomed) {
    if (zoomed === this.zoomed) {
      return;
    }
    this.frames = frames;
    this.zoomed = zoomed;
    hideTooltip();
    this.layOutAgain();
    this.putCursorOn(zoomed);
    this.scrollToStart();
  }

  /** Shows the zoomed frame. Without a zoom, it passes over the frames that hold nearly all the
   * time, such as the C library's start-up, if they would fill most of the view. */
  scrollToStart() {
    const { zoomed, view } = this;
    if (zoomed.parent) {
      this.bringIntoView(zoomed.depth);
      return;
    }
    let last = zoomed;
    /** @param {FlameFrame} frame */
    const trunkBeneath = (frame) => this.frames.childrenOf(frame).find(
      ({ width }) => width >= TRUNK_SHARE * zoomed.width);
    for (let next = trunkBeneath(last); next; next = trunkBeneath(next)) {
      last = next;
    }
    const isLong = 2 * last.depth > this.screenful;
    this.layOutTo(last.depth + this.screenful);
    this.putCursorOn(isLong ? last : zoomed);
    view.scrollTop = isLong ? (last.depth - CONTEXT_ROWS) * FRAME_HEIGHT : 0;
  }

  /** A shallow graph leaves its room to the tables. */
  fitHeight() {
    const height = Math.max(this.rows.length + 1, LEAST_ROWS) * FRAME_HEIGHT;
    if (height < this.view.clientHeight) {
      this.view.style.height = `${height}px`;
    }
  }

  /** How many rows are in view, in whole or in part. */
  get screenful() {
    return Math.ceil(this.view.clientHeight / FRAME_HEIGHT) + 1;
  }

  /** Unless a row and a few beneath it are in view, scrolls it to near the top.
   * @param {number} depth */
  bringIntoView(depth) {
    const { view } = this;
    this.layOutTo(depth + this.screenful);
    const top = depth * FRAME_HEIGHT;
    const context = Math.min(CONTEXT_ROWS * FRAME_HEIGHT, view.clientHeight / 3);
    if (top < view.scrollTop || top + FRAME_HEIGHT + context > view.scrollTop + view.clientHeight) {
      view.scrollTop = top - context;
    }
  }

  /** The widest frame within the zoomed one that matches the search, if any is wide enough to draw.
   * No frame is wider than its parent, which ends the search early. */
  widestMatch() {
    /** @type {Box} */
    let widest = { frame: null, x: 0, width: 0 };
    for (let depth = this.zoomed.depth, goesOn = true; goesOn; depth++) {
      this.layOutTo(depth);
      const wider = this.rows[depth].filter((box) => box.frame && box.width > widest.width);
      for (const box of wider) {
        if (box.frame && this.matches?.[box.frame.fn] && box.width > widest.width) {
          widest = box;
        }
      }
      goesOn = wider.length > 0;
    }
    return widest.frame;
  }

  /** @param {FlameFrame} frame */
  putCursorOn(frame) {
    this.cursor = frame;
    this.view.setAttribute("aria-label",
      `Flame graph: ${frame.title}, ${this.timeOf(frame)}`);
  }

  /** @param {FlameFrame} frame */
  moveTo(frame) {
    const top = frame.depth * FRAME_HEIGHT;
    const least = top + (CONTEXT_ROWS + 1) * FRAME_HEIGHT - this.view.clientHeight;
    this.view.scrollTop = Math.min(Math.max(this.view.scrollTop, least), top);
    this.putCursorOn(frame);
    this.onChoose(frame.fn);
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
    if (event.altKey || event.metaKey) {
      return; // With an arrow, these are the browser's Back and Forward.
    }
    if (event.key in moves) {
      this.moveTo(moves[event.key] ?? cursor);
    } else if (event.key === "Enter" || event.key === "Backspace") {
      this.onZoom(event.key === "Enter" ? cursor : this.zoomed.parent ?? this.zoomed);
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

  /** The last row is empty once the graph has ended. @param {number} depth */
  layOutTo(depth) {
    const { rows } = this;
    while (rows.length <= depth && rows.at(-1)?.length) {
      rows.push(this.rowBeneath(rows[rows.length - 1]));
    }
    byId("flame-extent").style.height = `${(rows.length - 1) * FRAME_HEIGHT}px`;
  }

  /** @param {FlameFrame} frame */
  timeOf(frame) {
    const { model } = this.frames;
    const { comparison, unit } = model.profile;
    return comparison ? describeChange(model, frame)
      : `${formatTime(frame.now, unit)} (${formatPercent(frame.now, model.now.whole)})`;
  }

  /** @param {FlameFrame} frame */
  isDimmed(frame) {
    return this.matches ? !this.matches[frame.fn] : frame.depth < this.zoomed.depth;
  }

  /** @param {CanvasRenderingContext2D} pen @param {Box} box @param {number} y
   * @param {CSSStyleDeclaration} style */
  drawBox(pen, { frame, x, width }, y, style) {
    const left = Math.round(x);
    const inner = Math.max(Math.round(x + width) - left - 1, 1);
    const dimmed = !frame || this.isDimmed(frame);
    pen.fillStyle = frame ? colourOfFrame(this.frames.model, frame, dimmed) : greyColour(0.15);
    pen.fillRect(left, y, inner, FRAME_HEIGHT - 1);
    const hasCursor = frame === this.cursor && this.view.matches(":focus-visible");
    if (hasCursor || (frame?.fn === this.chosen && this.chosen !== NONE)) {
      pen.lineWidth = hasCursor ? 2 : 1;
      pen.strokeRect(left + 0.5, y + 0.5, inner - 1, FRAME_HEIGHT - 2);
    }
    if (inner < 32) {
      return;
    }
    const room = inner - 8;
    const name = frame ? frame.title : "narrower frames";
    const nameWidth = pen.measureText(name).width;
    const fits = Math.floor(name.length * (room - 10) / nameWidth);
    pen.fillStyle = style.getPropertyValue(dimmed ? "--faint" : "--text");
    if (frame || nameWidth <= room) {
      pen.fillText(nameWidth <= room ? name : cutTitle(name, fits), left + 4, y + 13, room);
    }
    const time = frame && room - nameWidth > 50 ? this.timeOf(frame) : "";
    const timeWidth = pen.measureText(time).width;
    if (nameWidth + timeWidth + 16 <= room) {
      pen.globalAlpha = 0.72;
      pen.fillText(time, left + 4 + room - timeWidth, y + 13);
      pen.globalAlpha = 1;
    }
  }

  draw() {
    const { canvas, view, screenful } = this;
    this.layOutTo(Math.max(view.scrollTop / FRAME_HEIGHT, this.zoomed.depth) + 2 * screenful);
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
  onPointerMove(event) {
    const frame = this.boxAt(event)?.frame;
    if (frame) {
      showTooltip(this.frames.model, frame.fn, frame.title, this.timeOf(frame), event);
    } else {
      hideTooltip();
    }
  }
}
