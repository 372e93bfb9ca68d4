// The box that describes the frame under the pointer.
import { formatCalls } from "./columns.js";
import { byId, element, formatTime, shortened } from "./format.js";
import { NONE } from "./tree.js";

const LONGEST_NAME = 300;
const MARGIN = 8;

/** @param {import("./model.js").Model} model @param {number} fn */
function describeFunction(model, fn) {
  const { unit, modules } = model.profile;
  const { module, name, label } = model.functions[fn];
  const figures = [`self ${formatTime(model.times.self[fn], unit)}`,
    `total ${formatTime(model.times.total[fn], unit)}`, formatCalls(model, fn)];
  return [module === NONE ? "" : `In all: ${figures.filter(Boolean).join(", ")}`,
    modules[module]?.name,
    label === name || name.length > LONGEST_NAME ? "" : name].filter(Boolean);
}

/** It stays inside the window, beneath the pointer or else above it.
 * @param {import("./model.js").Model} model @param {number} fn NONE for the root.
 * @param {string} title @param {string} time @param {MouseEvent} event */
export function showTooltip(model, fn, title, time, { clientX, clientY }) {
  const tooltip = byId("tooltip");
  const lines = fn === NONE ? [] : describeFunction(model, fn);
  tooltip.replaceChildren(element("b", "", shortened(title, LONGEST_NAME)),
    element("div", "", `${time} on this path`),
    ...lines.map((line) => element("div", "faint", line)));
  tooltip.hidden = false;
  tooltip.style.left = "0"; // so that its width is not squeezed by the edge
  const { width, height } = tooltip.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const beneath = clientY + 18;
  const top = beneath + height + MARGIN <= clientHeight ? beneath : clientY - height - MARGIN;
  tooltip.style.left = `${Math.max(Math.min(clientX + 12, clientWidth - width - MARGIN), 0)}px`;
  tooltip.style.top = `${Math.max(top, 0)}px`;
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}
