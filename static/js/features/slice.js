/** For three or more variables: says which slice is on show, and chooses another. */

import { clock } from "../clock.js";
import { button, menu, showWhen } from "../controls.js";
import { byId, el } from "../dom.js";
import { formatNumber } from "../format.js";
import { view } from "../landscape.js";
import { indexAt, runs, selectedRun } from "../runs.js";
import { dispatch, render } from "../scene.js";

const MOST_NAMED = 3;
const MOST_PATH_POINTS = 200;

function ballNow() {
  const run = selectedRun();
  return run?.points[Math.floor(indexAt(run, clock.step))];
}

/** @param {number[]} variables @param {number[]} [through] */
function show(variables, through = view.value?.reply.slice.through) {
  dispatch("choose", { slice: { variables, through } });
}

/** @param {string} label @param {number} axis */
function axisMenu(label, axis) {
  const set = (/** @type {number} */ variable) => {
    const before = view.value?.shown ?? [0, 1];
    show(before[1 - axis] === variable ? before.toReversed() : before.with(axis, variable));
  };
  const choices = () =>
    (view.value?.names ?? []).map((name, index) => /** @type {[number, string]} */ ([index, name]));
  const control = menu(label, { get: () => view.value?.shown?.[axis], set, on: [view] }, choices);
  // A slanted plane has no variable along an axis. "Through the ball" leads back.
  return showWhen([view, runs], () => view.value?.shown || !selectedRun()?.points.length, control);
}

function showPlaneOfPath() {
  const points = selectedRun()?.points ?? [];
  const stride = Math.ceil(points.length / MOST_PATH_POINTS);
  const path = points.filter((_, step) => step % stride === 0 || step === points.length - 1);
  dispatch("choose", { slice: { path } });
}

const sentence = el("span", { class: "hint" });
const byBall = [
  button("Through the ball", () => show(view.value?.shown ?? [0, 1], ballNow())),
  button("Plane of the path", showPlaneOfPath),
];
const bar = el(
  "div",
  { id: "slice" },
  sentence,
  axisMenu("across", 0),
  axisMenu("up", 1),
  ...byBall,
);
byId("reading").append(showWhen([view], () => (view.value?.dimension ?? 0) > 2, bar));

render([runs, "selected"], () => {
  for (const control of byBall) control.disabled = !selectedRun()?.points.length;
});

render([view], () => {
  if (!view.value?.reply.slice) return;
  const { names, shown, reply } = view.value;
  const held = names.flatMap((name, index) =>
    shown?.includes(index) ? [] : `${name} = ${formatNumber(reply.slice.through[index], 3)}`,
  );
  const listed = held.slice(0, MOST_NAMED).join(", ") + (held.length > MOST_NAMED ? ", …" : "");
  const where = shown ? `at ${listed}` : "in the plane of a path";
  sentence.textContent = `A slice of ${names.length} variables, ${where}. Paths are projected.`;
});
