/** Bounds on the variables: boxes to type them in, and the forbidden ground veiled. */

import { catalogue, optimizerNamed } from "../catalogue.js";
import { fold, numberBox, showWhen } from "../controls.js";
import { el, fill } from "../dom.js";
import { view } from "../landscape.js";
import { addSection } from "../panels.js";
import { rectangle } from "../picture/shapes.js";
import { render, scene, update } from "../scene.js";
import { addStageLayer } from "../stage.js";

/** @param {number} variable @param {number} side 0 for low, 1 for high. @param {number | null} value */
function setBound(variable, side, value) {
  const bounds = (view.value?.names ?? []).map((_, index) => {
    const pair = scene.bounds?.[index] ?? [null, null];
    return index === variable ? pair.with(side, value) : pair;
  });
  update({ bounds: bounds.flat().some((edge) => edge !== null) ? bounds : null });
}

/** Built once for each variable, since a control listens for as long as the page lives. @param {number} variable */
function boundsRow(variable) {
  const name = el("i");
  const [low, high] = ["−∞", "∞"].map((empty, side) => {
    const get = () => scene.bounds?.[variable]?.[side] ?? null;
    const set = (/** @type {number | null} */ value) => setBound(variable, side, value);
    return numberBox("", { get, set, on: ["bounds"] }, { empty });
  });
  const element = el("div", { class: "row bounds" }, low, "≤", name, "≤", high);
  return (/** @type {string} */ title) => {
    name.textContent = title;
    low.setAttribute("aria-label", `Lower bound on ${title}`);
    high.setAttribute("aria-label", `Upper bound on ${title}`);
    return element;
  };
}

const MOST_ROWS = 50;
/** @type {ReturnType<typeof boundsRow>[]} */
const rows = [];
const table = el("div", { class: "stack" });
let named = "";
render([view], () => {
  const names = view.value?.names.slice(0, MOST_ROWS) ?? [];
  if (names.join() === named) return;
  named = names.join();
  while (rows.length < names.length) rows.push(boundsRow(rows.length));
  fill(table, ...names.map((name, index) => rows[index](name)));
});

const section = addSection("descend", 85, fold("Bounds", table));
section.classList.add("folds");
showWhen(
  ["optimizer", catalogue],
  () => optimizerNamed(scene.optimizer)?.takes.includes("bounds"),
  section,
);

addStageLayer({
  order: 20,
  flat: "the bounds",
  on: ["bounds"],
  when: () => scene.bounds,
  draw(paint, frame, { shown }) {
    shown?.forEach((variable, axis) => {
      for (const side of [0, 1]) {
        const edge = scene.bounds[variable]?.[side] ?? null;
        const [low, high] = frame.ranges[axis];
        if (edge === null || (side ? edge > high : edge < low)) continue;
        const beyond = frame.ranges.with(axis, side ? [edge, high] : [low, edge]);
        rectangle(paint, frame.boxOf(beyond), { fill: "muted", alpha: 0.25 });
        const wall = frame.boxOf(frame.ranges.with(axis, [edge, edge]));
        rectangle(paint, wall, { stroke: "ink", width: 2.5 });
      }
    });
  },
});
