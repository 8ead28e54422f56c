/** Check my descent: a student's iterates, drawn beside the true path with the server's sentence. */

import { expecting, takeIterates } from "../check/intake.js";
import { verdict } from "../check/result.js";
import { button, fold, named, showWhen } from "../controls.js";
import { announce, el, fill } from "../dom.js";
import { addSection, addStory } from "../panels.js";
import { marker, thinned, trail } from "../picture/shapes.js";
import { dispatch, render, scene } from "../scene.js";
import { ballsShown } from "../shown.js";
import { addStageLayer } from "../stage.js";
import { readable } from "../wording.js";

const MOST_MARKS = 100;
const MARK_SPACING = 9;
const YOURS = "ball-5";
const SHOWN = ["iterates", ballsShown, verdict];
const isShown = () => scene.iterates && ballsShown.value && verdict.value;

const box = el("textarea", {
  rows: 4,
  spellcheck: "false",
  wrap: "off",
  "aria-label": "Your iterates",
  placeholder: "[[2, 1], [1.5, 0.2], …]",
});
const check = () => takeIterates(new Blob([box.value]));
box.addEventListener("paste", () => setTimeout(check));

const picker = el("input", { type: "file", hidden: true });
picker.addEventListener("change", async () => {
  if (picker.files?.[0]) await takeIterates(picker.files[0]);
  picker.value = "";
});

function remove() {
  box.value = "";
  dispatch("choose", { iterates: null });
}

const notes = el("ul", { class: "hint", "data-answer": true });
const section = fold(
  "Check my descent",
  el(
    "p",
    { class: "hint" },
    "Set your optimizer and learning rate above. Then paste or drop the points that your code " +
      "printed, the start first.",
  ),
  box,
  el(
    "div",
    { class: "row" },
    button("Check", check, { class: "primary" }),
    button("Open a file", () => picker.click()),
    showWhen(["iterates"], () => scene.iterates, button("Remove", remove)),
    picker,
  ),
  notes,
);
section.id = "check";
section.addEventListener("toggle", () => expecting.set(section.open));
addSection("descend", 90, named("iterates", section)).classList.add("folds");

// Text that left the scene with its function stays in the box, to be checked again.
render(["iterates"], () => {
  if (scene.iterates && scene.iterates !== box.value.trim()) box.value = scene.iterates;
});

window.addEventListener("paste", ({ target, clipboardData }) => {
  const typing = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  if (typing || scene.panel !== "descend" || document.querySelector("dialog[open]")) return;
  const text = clipboardData?.getData("text/plain") ?? "";
  if (/\d.*[,\n]\D*\d|\[.*\d\s+\S*\d/.test(text)) takeIterates(new Blob([text]));
});

const sentence = el("span");
const story = el("p", { id: "check-story", class: "long" }, el("b", {}, "Your run. "), sentence);
addStory({
  element: story,
  order: 80,
  on: [...SHOWN, "answers"],
  when: () => isShown() && scene.answers,
});

render([verdict, "answers"], () => {
  const { message = "", refused = false, notes: said = [] } = verdict.value ?? {};
  sentence.textContent = readable(message);
  sentence.className = refused ? "bad" : "";
  fill(notes, ...said.map((/** @type {string} */ note) => el("li", {}, readable(note))));
  announce("check", scene.answers ? sentence.textContent : "");
});

addStageLayer({
  order: 45,
  on: [...SHOWN, "answers"],
  when: () => isShown()?.points,
  draw(paint, frame, view, label) {
    const { points, values, path, path_values, row, step, agrees, legitimate } = Object(
      verdict.value,
    );
    if (points[0].length !== view.dimension) return;
    /** @type {(rows: number[][], heights: number[]) => number[][]} */
    const pixelsOf = (rows, heights) =>
      rows.map((point, k) =>
        point.every(Number.isFinite) ? frame.toPixel(view.place(point, heights[k])) : [NaN, NaN],
      );
    const marks = (/** @type {number[][]} */ pixels) =>
      thinned(pixels.slice(0, MOST_MARKS), MARK_SPACING).filter((at) => frame.contains(at));
    const lastSeen = (/** @type {number[][]} */ pixels) =>
      pixels.findLast((at) => frame.contains(at));
    const [yours, truth] = [pixelsOf(points, values), pixelsOf(path, path_values)];

    trail(paint, truth, { stroke: "ink", width: 2, dash: [7, 6] });
    paint.circles(marks(truth), 5, { fill: "paper", stroke: "ink", width: 2 });
    trail(paint, yours, { stroke: YOURS, width: 3, alpha: 0.85 });
    for (const at of marks(yours)) {
      marker(paint, at, "diamond", 4.5, { fill: YOURS, stroke: "paper", width: 1 });
    }
    if (row !== null && scene.answers) {
      const [at, fill] = [
        frame.clamp(yours[row].every(Number.isFinite) ? yours[row] : truth[row]),
        legitimate ? "ink" : "bad",
      ];
      paint.circles([at], 12, { stroke: fill, width: 3 });
      const text = `first ${legitimate ? "different" : "wrong"} step: ${step}`;
      label({ at, text, style: { fill, weight: 700 } });
    }
    const [mine, ours] = [lastSeen(yours), lastSeen(truth)];
    if (mine) label({ at: mine, text: "your run", style: { fill: YOURS, weight: 700 } });
    if (ours && !agrees)
      label({ at: ours, text: "true path", style: { weight: 700 }, below: true });
  },
});
