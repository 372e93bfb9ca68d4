// The controls and the keys. Each makes a new view, which goes to the address and to the display.
import { Address } from "./address.js";
import { showLegend } from "./colours.js";
import { columnsFor, widthOfCounts } from "./columns.js";
import { parseProfile } from "./data.js";
import { Display } from "./display.js";
import { byId, element, formatTime } from "./format.js";
import { showProgram } from "./heading.js";
import { Menu } from "./menu.js";
import { WALL } from "./model.js";
import { makeSplitters } from "./splitters.js";
import { NONE } from "./tree.js";

/** @typedef {import("./address.js").View} PageView */

/** @type {Record<string, [title: string, hint: string]>} */
const TIME_BUTTONS = {
  cpu: ["CPU", "The time spent running"],
  [WALL]: ["Wall", "Running and waiting together"],
  wait: ["Waiting", "The time spent blocked, or ready but without a CPU"],
};

/** @param {import("./data.js").Profile} profile @returns {import("./address.js").Choices} */
function choicesOf(profile) {
  const { metrics, tree, calls, functions, estimated } = profile;
  const threads = new Set(tree.roots.map(({ thread }) => thread));
  calls.forEach(({ thread }) => threads.add(thread));
  const modules = new Set(functions.map(({ module }) => module));
  // Only stacks tell whose time it was.
  return {
    times: metrics.length > 1 ? Object.keys(TIME_BUTTONS) : [metrics[0].name],
    threads: estimated ? [] : [...profile.threads.keys()].filter((thread) => threads.has(thread)),
    modules: estimated ? []
      : [...new Set(profile.modules.filter((_, i) => modules.has(i)).map(({ name }) => name))],
    columns: columnsFor(profile).map(({ id }) => id),
    functions,
  };
}

class Page {
  /** @param {import("./data.js").Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.choices = choicesOf(profile);
    this.address = new Address(this.choices, this.viewOfTime(profile.time),
      (view) => this.show(view));
    this.searchBox = /** @type {HTMLInputElement} */ (byId("search"));
    /** The times that the menus show, once one is opened.
     * @type {{model: object, threads: Float64Array, modules: Float64Array} | null} */
    this.menuTimes = null;
    this.threadMenu = this.makeThreadMenu();
    this.moduleMenu = this.makeModuleMenu();
    this.timeButtons = this.makeTimeButtons();

    showProgram(profile);
    document.body.style.setProperty("--count-width", `${widthOfCounts(profile)}ch`);
    byId("by-thread").hidden = this.choices.threads.length < 2;
    byId("details").classList.toggle("has-source", profile.files.length > 0);
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    document.documentElement.classList.toggle("dark", prefersDark.matches);
    prefersDark.addEventListener("change", (event) => this.setDark(event.matches));

    this.display = new Display(profile, columnsFor(profile), this.address.read(), {
      step: (change) => this.change(change, true),
      adjust: (change) => this.change(change, false),
      sortBy: (id) => this.sortBy(id),
      toggleFocus: () => this.toggleFocus(),
    });
    this.display.flame.fitHeight();
    this.showControls();
    this.listen();
    makeSplitters();
  }

  get view() {
    return this.display.view;
  }

  /** Added up, the waits of idle threads would bury those of a busy one. @param {string} time */
  viewOfTime(time) {
    const hasWaits = this.choices.times.indexOf(time) > 0;
    return { time, byThread: hasWaits && this.choices.threads.length > 1 };
  }

  /** @param {string} time */
  chooseTime(time) {
    if (time !== this.view.time) {
      const { byThread } = this.viewOfTime(time);
      const zoom = byThread === this.view.byThread ? this.view.zoom : [];
      this.select({ time, byThread, zoom });
    }
  }

  /** @param {Partial<PageView>} change @param {boolean} isStep Back will undo it. */
  change(change, isStep = true) {
    this.show({ ...this.view, ...change });
    this.address.write(this.view, isStep);
  }

  /** Changes the selection. The chosen function stays chosen if it has a part in the new one.
   * @param {Partial<PageView>} change */
  select(change) {
    this.change(change);
    if (!this.display.listed.includes(this.view.chosen)) {
      this.change({ chosen: NONE }, false);
    }
  }

  /** @param {PageView} view */
  show(view) {
    this.display.show(view);
    this.showControls();
  }

  showControls() {
    const { view, choices } = this;
    const pressed = {
      "invert": view.inverted, "flatten": view.flattened, "by-thread": view.byThread,
      "focus": view.focus !== NONE, "full-names": view.fullNames,
      "show-calls": !view.source, "show-source": view.source,
    };
    for (const [id, isPressed] of Object.entries(pressed)) {
      byId(id).setAttribute("aria-pressed", String(isPressed));
    }
    this.timeButtons.forEach((button, i) => button.setAttribute("aria-pressed",
      String(choices.times[i] === view.time)));
    byId("reset").toggleAttribute("disabled", this.address.format(view) === "");
    if (this.searchBox.value !== view.search) {
      this.searchBox.value = view.search;
    }
    this.threadMenu.show(view.threads.map((thread) => choices.threads.indexOf(thread)));
    this.moduleMenu.show(view.modules.map((name) => choices.modules.indexOf(name)));
  }

  /** @param {"threads" | "modules"} kind @param {number[]} indexes */
  timeInMenu(kind, indexes) {
    const { model } = this.display;
    if (this.menuTimes?.model !== model) {
      this.menuTimes = { model, ...model.timesOfChoices() };
    }
    const times = this.menuTimes[kind];
    return formatTime(indexes.reduce((sum, i) => sum + times[i], 0), this.profile.unit);
  }

  makeThreadMenu() {
    /** @param {number[]} items */
    const threadsOf = (items) => items.map((item) => this.choices.threads[item]);
    return new Menu("thread", this.choices.threads.map((thread) => this.profile.threads[thread]),
      (items) => this.timeInMenu("threads", threadsOf(items)),
      (items) => this.select({ threads: threadsOf(items) }));
  }

  makeModuleMenu() {
    const { modules } = this.profile;
    /** @param {number[]} items */
    const namesOf = (items) => items.map((item) => this.choices.modules[item]);
    return new Menu("module", this.choices.modules,
      (items) => this.timeInMenu("modules",
        [...modules.keys()].filter((i) => namesOf(items).includes(modules[i].name))),
      (items) => this.select({ modules: namesOf(items) }));
  }

  makeTimeButtons() {
    const { times } = this.choices;
    byId("times").hidden = times.length < 2;
    return times.length < 2 ? [] : times.map((time) => {
      const button = byId("times").appendChild(element("button", "", TIME_BUTTONS[time][0]));
      button.title = `${TIME_BUTTONS[time][1]} (w)`;
      button.addEventListener("click", () => this.chooseTime(time));
      return button;
    });
  }

  listen() {
    /** @type {Record<string, () => void>} */
    const clicks = {
      "invert": () => this.toggleShape("inverted"),
      "flatten": () => this.toggleShape("flattened"),
      "by-thread": () => this.toggleShape("byThread"),
      "focus": () => this.toggleFocus(),
      "reset": () => this.reset(),
      "full-names": () => this.change({ fullNames: !this.view.fullNames }),
      "show-calls": () => this.change({ source: false }, false),
      "show-source": () => this.change({ source: true }, false),
      "full-name": () => byId("full-name").classList.toggle("whole"),
      "theme": () => this.toggleDark(),
      "show-help": () => this.showHelp(),
    };
    for (const [id, action] of Object.entries(clicks)) {
      byId(id).addEventListener("click", action);
    }
    // One step holds a whole search, not each of its letters.
    this.searchBox.addEventListener("input", () => this.change(
      { search: this.searchBox.value, chosen: NONE }, !this.view.search || !this.searchBox.value));
    document.addEventListener("keydown", (event) => this.onKey(event));
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { flame, table } = this.display;
    const { times, columns } = this.choices;
    /** @type {Record<string, () => void>} */
    const whileTyping = {
      Escape: () => this.escape(),
      Enter: () => table.view.focus(),
      ArrowDown: () => table.view.focus(),
    };
    /** @type {Record<string, () => void>} */
    const otherwise = {
      "Escape": () => this.escape(),
      "/": () => this.searchBox.select(),
      "?": () => this.showHelp(),
      "b": () => byId("by-thread").hidden || this.toggleShape("byThread"),
      "d": () => this.toggleDark(),
      "f": () => this.toggleFocus(),
      "g": () => flame.view.focus(),
      "i": () => this.toggleShape("inverted"),
      "r": () => this.toggleShape("flattened"),
      "s": () => this.change({ source: !this.view.source }, false),
      "t": () => table.view.focus(),
      "w": () => this.chooseTime(times[(times.indexOf(this.view.time) + 1) % times.length]),
      ...Object.fromEntries(columns.map((id, i) => [i + 1, () => this.sortBy(id)])),
    };
    const action = (event.target === this.searchBox ? whileTyping : otherwise)[event.key];
    const isOurs = !event.ctrlKey && !event.metaKey && !event.altKey &&
      !document.querySelector("dialog[open]");
    if (action && isOurs) {
      event.preventDefault();
      action();
    }
  }

  /** Undoes the search, or else the zoom and focus, or else all the rest. The function that the
   * search found stays chosen. */
  escape() {
    const { search, zoom, focus } = this.view;
    const wasTyping = document.activeElement === this.searchBox;
    this.searchBox.blur();
    if (search) {
      this.change({ search: "", fullNames: false, chosen: this.display.chosen });
    } else if (!wasTyping && (zoom.length > 0 || focus !== NONE)) {
      this.change({ zoom: [], focus: NONE });
    } else if (!wasTyping) {
      this.reset();
    }
  }

  reset() {
    this.change(this.address.start);
    this.display.flame.scrollToStart();
  }

  /** @param {string} sort */
  sortBy(sort) {
    this.change({ sort, reversed: sort === this.view.sort && !this.view.reversed });
  }

  /** @param {"inverted" | "flattened" | "byThread"} flag */
  toggleShape(flag) {
    this.change({ [flag]: !this.view[flag], zoom: [] });
  }

  toggleFocus() {
    const { chosen } = this.display;
    this.change({ focus: this.view.focus === chosen ? NONE : chosen, zoom: [] });
  }

  showHelp() {
    /** @type {HTMLDialogElement} */ (byId("help")).showModal();
  }

  toggleDark() {
    this.setDark(!document.documentElement.classList.contains("dark"));
  }

  /** @param {boolean} dark */
  setDark(dark) {
    document.documentElement.classList.toggle("dark", dark);
    showLegend(this.display.model);
    this.display.flame.draw();
  }
}

new Page(parseProfile(byId("data").textContent ?? ""));
// For those who time the page: everything is drawn.
performance.mark("drawn");
