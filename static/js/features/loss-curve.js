/** The value of f against the step, beside the stage. */

import { clock } from "../clock.js";
import { addCompanion } from "../companions.js";
import { el } from "../dom.js";
import { givenName } from "../endings.js";
import { addOverlay } from "../overlays.js";
import { figure, Picture } from "../picture/picture.js";
import { trail } from "../picture/shapes.js";
import { runs } from "../runs.js";
import { dispatch, render, scene } from "../scene.js";
import { activeExperiment } from "../shown.js";
import { signal } from "../signal.js";
import { ballColour } from "../theme.js";

const MOST_CURVES = 8;
const MOST_POINTS = 2000;
const PADDING = 0.06;
// Refitting the axes is slow and unsettling, so it waits for a pause in the dragging.
const REFIT_AFTER_MS = 200;

const progress = {
  get: () => scene.progress_shown || scene.loss_shown || scene.steps_shown,
  // A lesson may have left either on show.
  set: (/** @type {boolean} */ on) =>
    dispatch("choose", { progress_shown: on, loss_shown: false, steps_shown: false }),
  on: ["progress_shown", "loss_shown", "steps_shown"],
};
addOverlay("Loss curve and table", progress, 60);

/** @returns {{index: number, points: number[][]}[]} */
function findCurves() {
  const detailed = runs.value.flatMap((run, index) => (run?.reply.values ? [{ run, index }] : []));
  const shown = detailed.filter(({ index }) => index < MOST_CURVES || index === scene.selected);
  return shown.map(({ run: { reply }, index }) => {
    /** @type {number[][]} */
    const points = reply.values.map(
      (/** @type {number | null} */ value, /** @type {number} */ k) => [
        reply.recorded?.[k] ?? k,
        scene.log_loss ? Math.log10(value ?? NaN) : (value ?? NaN),
      ],
    );
    // An odd stride keeps both sides of a two-step cycle.
    const stride = Math.floor(points.length / MOST_POINTS) | 1;
    return { index, points: points.filter((_, k) => k < MOST_POINTS / 10 || k % stride === 0) };
  });
}

const curves = signal(findCurves());
const settled = signal(0);
let timer = 0;

function plot() {
  const points = curves.value.flatMap((curve) => curve.points);
  const values = points.map(([, value]) => value).filter((value) => Math.abs(value) < 1e300);
  const [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const padding = PADDING * (high - low) || Math.max(1, Math.abs(low) * PADDING);
  const last = Math.max(1, ...points.map(([step]) => step));
  // The axes are fitted to the whole run, so their numbers tell how it ends.
  const showticklabels = scene.answers;
  return {
    ranges: [
      [-0.02 * last, 1.03 * last],
      [low - padding, high + padding],
    ],
    titles: ["step", ""],
    axes: [
      { zeroline: false, showticklabels, ...(last < 5 ? { dtick: 1 } : {}) },
      { type: scene.log_loss ? "log" : "linear", showticklabels },
    ],
  };
}

const picture = new Picture("The value of f at each step", [settled, "log_loss", "answers"], plot);

/** Whether the axes, as they stand, would hide most of a curve. */
function outOfSight() {
  const [low, high] = picture.frame.value?.ranges[1] ?? [];
  return curves.value.some(({ points }) => {
    const hidden = points.filter(([, value]) => value < low || value > high);
    return hidden.length > points.length / 2;
  });
}

render([runs, "log_loss"], () => {
  const wasEmpty = !curves.value.length;
  curves.set(findCurves());
  clearTimeout(timer);
  const refit = () => settled.set(settled.value + 1);
  if (wasEmpty || outOfSight()) refit();
  else timer = window.setTimeout(refit, REFIT_AFTER_MS);
});

picture.addLayer({
  order: 10,
  on: [curves, clock, "selected"],
  draw(paint, frame, label) {
    for (const { index, points } of curves.value) {
      const behind = points.filter(([step]) => step <= clock.step).map(frame.toPixel);
      trail(paint, behind, { stroke: ballColour(index), width: index === scene.selected ? 3 : 2 });
      paint.circles(behind.slice(-1), 4.5, { fill: ballColour(index) });
      // Early, where the curves are still apart, and each at its own step.
      const at = behind[Math.floor((points.length * (index % MOST_CURVES)) / (4 * MOST_CURVES))];
      if (curves.value.length === 1 || !at || !frame.contains(at)) continue;
      const text = givenName(scene.balls[index]) ?? String(index + 1);
      label({ at, text, style: { fill: ballColour(index), weight: 700, size: 13 } });
    }
  },
  click: ([step]) => clock.seek(Math.round(step)),
});

const logScale = el("input", { type: "checkbox" });
logScale.addEventListener("change", () => dispatch("choose", { log_loss: logScale.checked }));
render(["log_loss"], () => {
  logScale.checked = scene.log_loss;
});
const caption = el(
  "span",
  { class: "row spread" },
  "Loss f",
  el("label", { class: "row" }, logScale, "log scale"),
);

addCompanion({
  title: "Loss curve",
  element: Object.assign(figure(caption, picture.element), { id: "loss-figure" }),
  order: 50,
  on: ["panel", "experiment", "loss_shown", "progress_shown"],
  when: () =>
    (scene.panel === "descend" ? scene.progress_shown : activeExperiment() === "race") ||
    scene.loss_shown,
});
