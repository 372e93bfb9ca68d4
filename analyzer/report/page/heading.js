// What the page says about the profile as a whole, and about an empty flame graph.
import { describeChange } from "./columns.js";
import { byId, formatCountOf, formatTime } from "./format.js";
import { NONE } from "./tree.js";

/** @type {Record<string, string>} */
const TIME_NOUNS = { cpu: "CPU time", wall: "wall time", wait: "waiting" };

/** @type {Record<string, string>} */
const ADVICE_BY_SAMPLER = {
  none: "This profile has counts but no samples, so there is no time to draw. The table has the " +
    "counts.",
  arcprof: "The run was too short to be sampled. Make it longer, or take more samples with " +
    "ARCPROF_HZ=10000.",
  firmware: "No sample was taken. Check that the sampling timer runs, or make the run longer.",
  other: "No sample fell in the program. Make the run longer, or run it under 'arcprof record', " +
    "which also samples libraries and threads.",
};

/** @param {import("./data.js").Profile} profile */
export function showProgram({ program, estimated, selection }) {
  document.title = `${program} · arcprof`;
  byId("program").textContent = program;
  byId("estimated").hidden = !estimated;
  byId("selection").hidden = selection.length === 0;
  byId("selection").textContent = `only ${selection.join(" ")}`;
}

/** @param {import("./model.js").Model} model */
export function showTotals(model) {
  const { now, old, profile } = model;
  const calls = model.calls.reduce((sum, count) => sum + count, 0);
  const kind = profile.metrics.length > 1 ? ` of ${TIME_NOUNS[model.time]}` : "";
  const figures = [now.whole ? formatTime(now.whole, profile.unit) + kind : `no samples${kind}`,
    profile.calls.length > 0 && formatCountOf(calls, "call")];
  byId("headline").textContent = profile.comparison
    ? describeChange(model, { now: now.whole, old: old.whole })
    : figures.filter(Boolean).join(", ");
  // The summary's precision is not that of a part.
  byId("summary").textContent = (model.isNarrowed ? "In all threads and modules: " : "") +
    profile.summaries.get(model.time)?.join("  ·  ");
}

/** @param {import("./frames.js").FrameTree} frames */
function adviceOnEmptyGraph({ model, focus }) {
  const { profile } = model;
  const hasTime = model.rootsOfMetrics().length > 0;
  if (focus !== NONE && model.now.whole + model.old.whole > 0) {
    return `No sample fell in or under ${model.functions[focus].title}. Press Esc to see the rest.`;
  }
  if (hasTime && model.isNarrowed) {
    return "No sample fell in the chosen threads and modules. Choose others, or Reset.";
  }
  if (!hasTime && profile.tree.size > 0) {
    return "The run has no time of this kind. Press w for another.";
  }
  return profile.selection.length > 0
    ? `No sample is left by ${profile.selection.join(" ")}. Make the page without it.`
    : ADVICE_BY_SAMPLER[profile.sampler];
}

/** @param {import("./frames.js").FrameTree} frames */
export function showAdvice(frames) {
  byId("advice").hidden = frames.root.width > 0;
  byId("advice").textContent = frames.root.width > 0 ? "" : adviceOnEmptyGraph(frames);
}
