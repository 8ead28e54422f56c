/** The selected ball's start as numbers, and buttons to add, choose and remove balls. */

import { button, iconButton, named, showWhen } from "../controls.js";
import { el } from "../dom.js";
import { ballName } from "../endings.js";
import { view } from "../landscape.js";
import { bringIntoView } from "../out-of-view.js";
import { addSection } from "../panels.js";
import { dispatch, render, scene } from "../scene.js";
import { stage } from "../stage.js";
import { pointField } from "../variable-boxes.js";

const MOST_CHIPS = 6;
// Left beyond a typed start, as a share of the window.
// Steps of these sizes, taken modulo 1, spread points evenly over a square.
const SPREAD = [0.7549, 0.5698];

const startNow = () => scene.balls[scene.selected]?.start;
const start = pointField("Start", {
  get: startNow,
  set: (point) => dispatch("moveBall", scene.selected, point),
  on: ["balls", "selected"],
});
start.addEventListener("change", () => startNow() && bringIntoView([startNow()]));

function addSomewhere() {
  const frame = stage.frame.value?.ground;
  if (!frame || !view.value) return;
  const [x, y] = SPREAD.map((stride) => 0.1 + 0.8 * (((scene.balls.length + 1) * stride) % 1));
  const { left, top, width, height } = frame.window.box;
  dispatch("addBall", view.value.lift(frame.pick([left + x * width, top + y * height])));
}

/** @type {HTMLButtonElement[]} */
const chips = Array.from({ length: MOST_CHIPS }, (_, index) =>
  button(String(index + 1), () => dispatch("choose", { selected: index }), {
    class: "chip",
    style: `--colour: var(--ball-${index})`,
  }),
);

render(["balls", "selected"], () => {
  chips.forEach((chip, index) => {
    chip.hidden = index >= scene.balls.length;
    chip.setAttribute("aria-label", `Select ${ballName(scene.balls[index], index)}`);
    chip.setAttribute("aria-pressed", String(index === scene.selected));
  });
});

/** @param {HTMLElement} element */
const ifAny = (element) =>
  showWhen(["balls", "selected"], () => scene.balls[scene.selected], element);

addSection(
  "descend",
  20,
  el(
    "div",
    { class: "row" },
    el("span", { class: "label chips" }, ...chips),
    iconButton("Add a ball", "plus", addSomewhere),
    ifAny(iconButton("Remove this ball", "minus", () => dispatch("removeBall", scene.selected))),
    ifAny(button("Clear", () => dispatch("clearBalls"))),
  ),
  named("start", ifAny(start)),
);
