// A menu from which any number of threads or modules are chosen. Choosing none means all.
import { byId, element, groupByName } from "./format.js";

/**
 * @typedef {{title: string, items: number[], isMember: boolean}} MenuEntry It stands for one item
 *   or for a group, whose members follow it.
 */

/** @param {string[]} names @returns {MenuEntry[]} */
function entriesFor(names) {
  return groupByName(names).flatMap(({ title, members }) => [
    { title, items: members, isMember: false },
    ...(members.length > 1 ? members : []).map(
      (item) => ({ title: names[item], items: [item], isMember: true })),
  ]);
}

export class Menu {
  /** @param {string} noun Also the id of its <details> element. @param {string[]} names
   * @param {(items: number[]) => string} describe Gives the time of some items.
   * @param {(items: number[]) => void} onChange Items are indexes of `names`. */
  constructor(noun, names, describe, onChange) {
    this.noun = noun;
    this.names = names;
    this.describe = describe;
    this.onChange = onChange;
    this.view = /** @type {HTMLDetailsElement} */ (byId(noun));
    this.button = this.view.appendChild(element("summary", ""));
    this.list = this.view.appendChild(element("div", "menu"));
    this.view.hidden = names.length < 2;
    /** The first entry is "All", which has no items. @type {MenuEntry[]} */
    this.entries = [{ title: `All ${noun}s`, items: [], isMember: false }, ...entriesFor(names)];
    /** They are made when the menu is first opened.
     * @type {{box: HTMLInputElement, time: HTMLElement}[]} */
    this.rows = [];
    /** @type {Set<number>} */
    this.chosen = new Set();
    this.lastClicked = 0;

    this.button.addEventListener("click", () => this.view.open || this.fill());
    this.view.addEventListener("keydown", (event) => this.onKey(event));
    for (const type of ["pointerdown", "focusin"]) {
      document.addEventListener(type, (event) => {
        this.view.open &&= this.view.contains(/** @type {Node} */ (event.target));
      });
    }
  }

  /** @param {number[]} items */
  show(items) {
    this.chosen = new Set(items);
    const entry = this.entries.find((each) => each.items.length === items.length &&
      each.items.every((item) => this.chosen.has(item)));
    this.button.textContent = entry?.title ??
      `${items.length} of ${this.names.length} ${this.noun}s`;
    this.button.classList.toggle("pressed", items.length > 0);
    if (this.view.open) {
      this.fill();
    }
  }

  /** @param {MenuEntry} entry @param {number} position */
  makeRow({ title, isMember }, position) {
    const box = Object.assign(document.createElement("input"), { type: "checkbox" });
    const time = element("span", "faint");
    box.addEventListener("click", (event) => this.onClick(position, box.checked, event.shiftKey));
    this.list.append(
      element("label", isMember ? "member" : "", box, element("span", "", title), time));
    return { box, time };
  }

  fill() {
    this.entries.forEach((entry, position) => {
      const { box, time } = this.rows[position] ??= this.makeRow(entry, position);
      const count = entry.items.filter((item) => this.chosen.has(item)).length;
      box.checked = position === 0 ? this.chosen.size === 0 : count === entry.items.length;
      box.indeterminate = count > 0 && !box.checked;
      time.textContent = position === 0 ? "" : this.describe(entry.items);
    });
  }

  /** @param {number} position @param {boolean} isOn
   * @param {boolean} isRange It reaches back to the last entry that was clicked. */
  onClick(position, isOn, isRange) {
    const from = isRange ? this.lastClicked || position : position;
    const range = this.entries.slice(Math.min(from, position), Math.max(from, position) + 1);
    const chosen = new Set(position === 0 ? [] : this.chosen);
    for (const item of range.flatMap((entry) => entry.items)) {
      chosen[isOn ? "add" : "delete"](item);
    }
    this.lastClicked = position;
    this.onChange([...chosen].sort((a, b) => a - b));
    this.fill();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.key === "Escape" && this.view.open) {
      this.view.open = false;
      this.button.focus();
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      this.fill();
      this.view.open = true;
      const position = this.rows.findIndex(({ box }) => box === event.target);
      this.rows[position + (event.key === "ArrowDown" ? 1 : -1)]?.box.focus();
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }
}
