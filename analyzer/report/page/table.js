// The sortable table of functions. Only the rows in view exist as elements.
import { byId, element } from "./format.js";
import { NONE } from "./model.js";

const ROW_HEIGHT = 22; // as in page.css

export class Table {
  /** @param {import("./model.js").Model} model @param {import("./columns.js").Column[]} columns
   * @param {(fn: number) => void} onChoose @param {() => void} onEnter */
  constructor(model, columns, onChoose, onEnter) {
    this.model = model;
    this.columns = columns;
    this.onChoose = onChoose;
    this.view = byId("table");
    this.body = byId("table-rows");
    this.chosen = NONE;
    this.sortColumn = 0;
    this.descending = true;
    /** The functions that are listed, in order. @type {number[]} */
    this.order = [];

    this.headings = columns.map((column, i) => {
      const heading = element("div", column.className, element("button", "", column.title));
      heading.setAttribute("role", "columnheader");
      heading.addEventListener("click", () => this.sortBy(i));
      return heading;
    });
    byId("table-head").append(...this.headings);
    new ResizeObserver(() => this.draw()).observe(this.view);
    this.view.addEventListener("scroll", () => this.draw());
    this.view.addEventListener("keydown", (event) => this.onKey(event, onEnter));
  }

  /** @param {boolean[] | null} matches By function; null lists them all. */
  list(matches) {
    const { model } = this;
    this.order = [];
    model.functions.forEach((fn, i) => {
      const idle = model.thread !== NONE && fn.total === 0 && fn.calls === 0;
      if (fn.kind !== "frame" && !idle && model.inModule(i) && (!matches || matches[i])) {
        this.order.push(i);
      }
    });
    this.view.setAttribute("aria-rowcount", String(this.order.length + 1));
    this.body.style.height = `${this.order.length * ROW_HEIGHT}px`;
    this.sort();
  }

  /** @param {number} column */
  sortBy(column) {
    this.descending = column === this.sortColumn ? !this.descending
      : this.columns[column].className !== "name";
    this.sortColumn = column;
    this.sort();
  }

  sort() {
    const keys = this.model.functions.map(this.columns[this.sortColumn].key);
    const sign = this.descending ? -1 : 1;
    this.order.sort((a, b) => (keys[a] === keys[b] ? a - b : keys[a] < keys[b] ? -sign : sign));
    this.headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    this.headings[this.sortColumn].setAttribute("aria-sort",
      this.descending ? "descending" : "ascending");
    this.view.scrollTop = 0;
    this.draw();
  }

  /** How many rows fit beneath the heading. */
  get screenful() {
    return Math.floor(this.view.clientHeight / ROW_HEIGHT) - 2;
  }

  /** @param {number} fn */
  reveal(fn) {
    this.chosen = fn;
    const position = this.order.indexOf(fn);
    if (position >= 0) {
      const least = (position - this.screenful) * ROW_HEIGHT + ROW_HEIGHT / 4;
      this.view.scrollTop = Math.min(Math.max(this.view.scrollTop, least), position * ROW_HEIGHT);
    }
    this.draw();
  }

  /** @param {KeyboardEvent} event @param {() => void} onEnter */
  onKey(event, onEnter) {
    /** @type {Record<string, number>} */
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: this.screenful, PageUp: -this.screenful,
      End: Infinity, Home: -Infinity };
    if (event.key in steps && this.order.length > 0) {
      const position = this.order.indexOf(this.chosen) + steps[event.key];
      this.onChoose(this.order[Math.max(0, Math.min(position, this.order.length - 1))]);
      event.preventDefault();
    } else if (event.key === "Enter" && event.target === this.view) {
      onEnter();
    }
  }

  /** @param {number} fn @param {number} position */
  makeRow(fn, position) {
    const cells = this.columns.map((column) => column.cell(this.model.functions[fn]));
    cells.forEach((cell) => cell.setAttribute("role", "gridcell"));
    const row = element("div", "row", ...cells);
    row.setAttribute("role", "row");
    row.setAttribute("aria-rowindex", String(position + 2));
    row.setAttribute("aria-selected", String(fn === this.chosen));
    row.style.top = `${position * ROW_HEIGHT}px`;
    row.addEventListener("click", () => this.onChoose(fn));
    return row;
  }

  draw() {
    const first = Math.floor(this.view.scrollTop / ROW_HEIGHT);
    const shown = this.order.slice(first, first + this.screenful + 4);
    this.body.replaceChildren(...shown.map((fn, i) => this.makeRow(fn, first + i)));
    if (this.order.length === 0) {
      this.body.append(element("p", "note", "No function matches."));
    }
  }
}
