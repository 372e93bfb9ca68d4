// The colours of frames, and their legend.
import { byId, element, hashOfText } from "./format.js";
import { NONE } from "./tree.js";

const LIBRARY_HUES = [205, 150, 275, 180, 325, 95, 240];
const WORSE_HUE = 2;
const BETTER_HUE = 214;
const WAIT_STRENGTH = 1.15; // darker than any other grey
const MOST_LEGEND_ENTRIES = 5;

/** @param {number} hue @param {number} saturation @param {number} strength From 0 to 1. */
function frameColour(hue, saturation, strength) {
  return document.documentElement.classList.contains("dark")
    ? `hsl(${hue} ${saturation * 0.68}% ${17 + 24 * strength}%)`
    : `hsl(${hue} ${saturation}% ${95 - 27 * strength}%)`;
}

/** @param {number} strength */
export function greyColour(strength) {
  return frameColour(220, 12, strength);
}

/** The executable is warm, and libraries are cool. @param {number} module */
function moduleHue(module) {
  return module === 0 ? 27 : LIBRARY_HUES[(module - 1) % LIBRARY_HUES.length];
}

/** @param {import("./model.js").Model} model @param {import("./frames.js").Frame} frame
 * @param {boolean} dimmed */
export function colourOfFrame(model, frame, dimmed) {
  if (model.isSignificant(frame)) {
    const change = (frame.now - frame.old) / frame.width;
    return frameColour(change > 0 ? WORSE_HUE : BETTER_HUE, 85,
      dimmed ? 0.1 : 0.25 + 0.65 * Math.sqrt(Math.abs(change)));
  }
  if (frame.fn === NONE || model.functions[frame.fn].module === NONE) {
    const isWait = model.functions[frame.fn]?.kind === "wait";
    return greyColour(dimmed ? 0.05 : isWait ? WAIT_STRENGTH : 0.4);
  }
  const { module, label } = model.functions[frame.fn];
  const shade = hashOfText(label) / 2 ** 32; // A function keeps its colour everywhere.
  return frameColour(moduleHue(module) + 28 * (shade - 0.5), dimmed ? 25 : module ? 62 : 92,
    dimmed ? 0.08 : 0.9 - 0.15 * shade);
}

/** The modules that have the most time, if there are several.
 * @param {import("./model.js").Model} model */
function moduleLegend({ profile, functions, times }) {
  const weights = profile.modules.map(() => 0);
  functions.forEach(({ module }, fn) => {
    if (module !== NONE) {
      weights[module] = Math.max(weights[module], times.total[fn]);
    }
  });
  const drawn = [...weights.keys()].filter((module) => weights[module] > 0);
  return drawn.length < 2 ? [] : drawn.sort((a, b) => weights[b] - weights[a])
    .slice(0, MOST_LEGEND_ENTRIES).sort((a, b) => a - b)
    .map((module) => [profile.modules[module].name, frameColour(moduleHue(module), 80, 0.9)]);
}

/** @param {import("./model.js").Model} model */
export function showLegend(model) {
  const hasWaits = model.functions.some(({ kind }, fn) => kind === "wait" && model.times.self[fn]);
  const entries = !model.profile.comparison
    ? [...moduleLegend(model), ...(hasWaits ? [["waiting", greyColour(WAIT_STRENGTH)]] : [])]
    : [["slower", frameColour(WORSE_HUE, 85, 0.9)], ["faster", frameColour(BETTER_HUE, 85, 0.9)],
      ["not significant", greyColour(0.4)]];
  byId("legend").replaceChildren(...entries.flatMap(([name, colour]) => {
    const swatch = element("i", "");
    swatch.style.background = colour;
    return [swatch, name];
  }));
}
