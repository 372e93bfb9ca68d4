// The sortable table of functions. Only the rows in view exist as elements. A name that is too
// long for its column takes more lines, because any part of it may be what tells it from the next.
import { remarkOn } from "./columns.js";
import { byId, element } from "./format.js";
import { NONE } from "./tree.js";

// As in page.css.
const LINE_HEIGHT = 14;
const ROW_PADDING = 8;
const NAME_PADDING = 12;
const HEADING_HEIGHT = 26;

const MOST_LINES = 4;
const TYPICAL_NAME = "_Tuple_impl<0, basic_string&>::_M_head(node const*)";

export class Table {
  /** @param {import("./model.js").Model} model @param {import("./columns.js").Column[]} columns
   * @param {{onChoose: (fn: number) => void, onEnter: () => void, onSort: (id: string) => void}}
   *   handlers */
  constructor(model, columns, handlers) {
    this.model = model;
    this.columns = columns;
    this.handlers = handlers;
    this.view = byId("table");
    this.body = byId("table-rows");
    this.chosen = NONE;
    /** The functions that are listed, in order. @type {number[]} */
    this.order = [];
    /** Where each row starts, and then where the last one ends. */
    this.tops = new Float64Array(1);
    this.remarkLengths = model.functions.map((_, fn) => remarkOn(model, fn).length);

    this.headings = columns.map((column) => {
      const heading = element("div", column.className, element("button", "", column.title));
      heading.setAttribute("role", "columnheader");
      heading.addEventListener("click", () => handlers.onSort(column.id));
      return heading;
    });
    byId("table-head").append(...this.headings);
    new ResizeObserver(() => {
      this.layOut();
      this.draw();
    }).observe(this.view);
    this.view.addEventListener("scroll", () => this.draw());
    this.view.addEventListener("keydown", (event) => this.onKey(event));
  }

  /** It does not draw. Figures sort from the largest, and names from the first.
   * @param {import("./model.js").Model} model @param {number[]} functions
   * @param {{sort: string, reversed: boolean}} sorting */
  list(model, functions, { sort, reversed }) {
    const column = this.columns.findIndex(({ id }) => id === sort);
    const keys = model.functions.map((_, fn) => this.columns[column].key(model, fn));
    const sign = (sort === "name") === reversed ? -1 : 1;
    this.model = model;
    const { total } = model.times;
    this.order = [...functions].sort((a, b) => (
      keys[a] === keys[b] ? total[b] - total[a] || a - b : keys[a] < keys[b] ? -sign : sign));
    this.headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    this.headings[column].setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
    this.view.setAttribute("aria-rowcount", String(this.order.length + 1));
    this.layOut();
    this.view.scrollTop = 0;
  }

  /** How many characters fit on a line of a name. It errs low, since letters differ in width. */
  lineLength() {
    const pen = /** @type {CanvasRenderingContext2D} */ (
      document.createElement("canvas").getContext("2d"));
    const { fontSize, fontFamily } = getComputedStyle(this.view);
    pen.font = `${fontSize} ${fontFamily}`;
    const room = this.headings[this.headings.length - 1].clientWidth - NAME_PADDING;
    return Math.max(0.92 * TYPICAL_NAME.length * room / pen.measureText(TYPICAL_NAME).width, 1);
  }

  layOut() {
    const lineLength = this.lineLength();
    const tops = this.tops = new Float64Array(this.order.length + 1);
    this.order.forEach((fn, i) => {
      // A label breaks anywhere, but a remark that does not fit moves to the next line.
      const label = this.model.functions[fn].label.length / lineLength;
      const remark = this.remarkLengths[fn] / lineLength;
      const fits = label + remark <= Math.ceil(label);
      const lines = Math.ceil(label) + (fits ? 0 : Math.ceil(remark)) || 1;
      tops[i + 1] = tops[i] + ROW_PADDING + LINE_HEIGHT * Math.min(lines, MOST_LINES);
    });
    this.body.style.height = `${tops[this.order.length]}px`;
  }

  /** The position of the row that lies `y` beneath the heading. @param {number} y */
  positionAt(y) {
    let low = 0;
    for (let high = this.order.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      [low, high] = this.tops[middle] <= y ? [middle, high] : [low, middle - 1];
    }
    return low;
  }

  scrollToTop() {
    this.view.scrollTop = 0;
    this.draw();
  }

  /** Marks a function as the chosen one, and scrolls to it. @param {number} fn */
  reveal(fn) {
    const { view, tops } = this;
    const position = this.order.indexOf(fn);
    this.chosen = fn;
    if (position >= 0) {
      const least = tops[position + 1] + HEADING_HEIGHT - view.clientHeight;
      view.scrollTop = Math.min(Math.max(view.scrollTop, least), tops[position]);
    }
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const position = this.order.indexOf(this.chosen);
    const top = this.tops[position] ?? 0;
    const page = this.view.clientHeight - 2 * HEADING_HEIGHT;
    /** @type {Record<string, number>} */
    const targets = {
      ArrowDown: position + 1, ArrowUp: position - 1, Home: 0, End: Infinity,
      PageDown: this.positionAt(top + page), PageUp: this.positionAt(top - page),
    };
    if (event.key in targets && this.order.length > 0) {
      const target = Math.max(0, Math.min(targets[event.key], this.order.length - 1));
      this.handlers.onChoose(this.order[target]);
      event.preventDefault();
    } else if (event.key === "Enter" && event.target === this.view) {
      this.handlers.onEnter();
    }
  }

  /** @param {number} fn @param {number} position */
  makeRow(fn, position) {
    const cells = this.columns.map((column) => column.cell(this.model, fn));
    cells.forEach((cell) => cell.setAttribute("role", "gridcell"));
    const row = element("div", "row", ...cells);
    const height = this.tops[position + 1] - this.tops[position];
    row.setAttribute("role", "row");
    row.setAttribute("aria-rowindex", String(position + 2));
    row.setAttribute("aria-selected", String(fn === this.chosen));
    row.style.top = `${this.tops[position]}px`;
    row.style.height = `${height}px`;
    row.style.setProperty("--lines", String((height - ROW_PADDING) / LINE_HEIGHT));
    row.addEventListener("click", () => this.handlers.onChoose(fn));
    return row;
  }

  draw() {
    const { scrollTop, clientHeight } = this.view;
    const first = this.positionAt(scrollTop);
    const shown = this.order.slice(first, this.positionAt(scrollTop + clientHeight) + 1);
    this.body.replaceChildren(...shown.map((fn, i) => this.makeRow(fn, first + i)));
    if (this.order.length === 0) {
      this.body.append(element("p", "note", "No function to list."));
    }
  }
}
