/** Bounds on the variables: boxes to type them in, and the forbidden ground veiled. */

import { bounds } from "../analysis.js";
import { catalogue, optimizerNamed } from "../catalogue.js";
import { fold, named, numberBox, setting, showWhen } from "../controls.js";
import { el, fill } from "../dom.js";
import { view } from "../landscape.js";
import { addSection } from "../panels.js";
import { rectangle } from "../picture/shapes.js";
import { dispatch, render } from "../scene.js";
import { addStageLayer } from "../stage.js";

const chosen = setting("bounds");

/** Built once for each variable, since a control listens for as long as the page lives. @param {number} variable */
function boundsRow(variable) {
  const name = el("i");
  const [low, high] = ["−∞", "∞"].map((empty, side) => {
    const get = () => chosen.get()?.[variable]?.[side] ?? null;
    const set = (/** @type {number | null} */ value) =>
      dispatch("setBound", { variable, side, dimension: view.value?.dimension ?? 0 }, value);
    return numberBox("", { get, set, on: chosen.on }, { empty });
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
let listed = "";
render([view], () => {
  const names = view.value?.names.slice(0, MOST_ROWS) ?? [];
  if (names.join() === listed) return;
  listed = names.join();
  while (rows.length < names.length) rows.push(boundsRow(rows.length));
  fill(table, ...names.map((name, index) => rows[index](name)));
});

const section = addSection("descend", 85, fold("Bounds", named("bounds", table)));
section.classList.add("folds");
showWhen(
  [...setting("optimizer").on, catalogue],
  () => optimizerNamed(setting("optimizer").get())?.takes.includes("bounds"),
  section,
);

addStageLayer({
  order: 20,
  flat: "the bounds",
  on: [bounds],
  when: () => bounds.value,
  draw(paint, frame, { shown }) {
    shown?.forEach((variable, axis) => {
      for (const side of [0, 1]) {
        const edge = bounds.value?.[variable]?.[side] ?? null;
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
