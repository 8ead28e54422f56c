/** The selected ball's start as numbers, and buttons to add, choose and remove balls. */

import { button, iconButton, named, row, showWhen } from "../controls.js";
import { el } from "../dom.js";
import { ballName } from "../endings.js";
import { parseNumber, tidy } from "../format.js";
import { view } from "../landscape.js";
import { addSection } from "../panels.js";
import { dispatch, render, scene } from "../scene.js";
import { stage } from "../stage.js";

const MOST_CHIPS = 6;
// Left beyond a typed start, as a share of the window.
const ROOM = 0.2;
// Steps of these sizes, taken modulo 1, spread points evenly over a square.
const SPREAD = [0.7549, 0.5698];

const start = el("input", { class: "number start", "aria-label": "Start", autocomplete: "off" });

/** "3, -1", "(3, −1)" and "3 -1" are one point; so is "0,5; 1,5". */
function typedPoint() {
  const text = start.value.replace(/[()[\]]/g, "").trim();
  const decimalComma = text.includes(";") || view.value?.dimension === 1;
  return text.split(decimalComma ? ";" : /\s*,\s*|\s+/).map(parseNumber);
}

start.addEventListener("input", () => {
  const [point, names] = [typedPoint(), view.value?.names ?? []];
  const sound = point.length === names.length && !point.some(Number.isNaN);
  start.setCustomValidity(sound ? "" : `Type a number for each of: ${names.join(", ")}.`);
  if (sound) dispatch("moveBall", scene.selected, point);
});
start.addEventListener("change", () => start.reportValidity() && makeRoomFor(typedPoint()));

/** Widens the window if `point` is on its edge or beyond. @param {number[]} point */
function makeRoomFor(point) {
  const domain = scene.domain?.map(([low, high], axis) => {
    const [at, room] = [
      point[axis],
      ROOM * (Math.max(high, point[axis]) - Math.min(low, point[axis])),
    ];
    return [
      at <= low ? tidy(at - room, room / 2) : low,
      at >= high ? tidy(at + room, room / 2) : high,
    ];
  });
  if (String(domain) !== String(scene.domain)) dispatch("choose", { domain });
}

function addSomewhere() {
  const frame = stage.frame.value?.ground;
  if (!frame || !view.value) return;
  const [x, y] = SPREAD.map((stride) => 0.1 + 0.8 * (((scene.balls.length + 1) * stride) % 1));
  const { left, top, width, height } = frame.box;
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
  const point = scene.balls[scene.selected]?.start ?? [];
  if (typedPoint().join() !== point.join()) {
    start.value = point.join(", ");
    start.setCustomValidity("");
  }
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
  named("start", ifAny(row("Start", start))),
);
