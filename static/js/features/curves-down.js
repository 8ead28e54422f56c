/** Hatches the part of the stage where f curves down. */

import { showWhen, toggle } from "../controls.js";
import { view } from "../landscape.js";
import { addSection } from "../panels.js";
import { rectangle } from "../picture/shapes.js";
import { scene } from "../scene.js";
import { addStageLayer } from "../stage.js";
import { VERDICT_SHOWN, verdict, verdictShown } from "../verdict.js";

const COLOUR = "violet";
const HATCH = { stroke: COLOUR, width: 1.1, alpha: 0.7 };
const HATCH_PIXELS = 18;
const NARROWEST_PIXELS = 3;

const control = toggle("Shade where f curves down", "curves_down");
control.querySelector(".label")?.classList.add("hatched");
const section = addSection("convexity", 30, control);
section.classList.add("joined");
showWhen([view], () => (view.value?.dimension ?? 0) <= 2, section);

/** @typedef {import("../picture/painter.js").Painter} Painter @typedef {import("../picture/frame.js").Frame} Frame */

/** @param {Painter} paint @param {Frame} frame @param {number[][]} ranges @returns {number[] | undefined} A place for the label. */
function shadeRanges(paint, frame, ranges) {
  const bands = ranges.map((range) => frame.boxOf([range, frame.ranges[1]]));
  for (const band of bands) {
    const width = Math.max(band.width, NARROWEST_PIXELS);
    rectangle(paint, { ...band, width }, { fill: COLOUR, alpha: 0.12 });
  }
  const [widest] = bands.sort((a, b) => b.width - a.width);
  return widest && [widest.left + widest.width / 2, widest.top + 1];
}

/** Strokes the grid's diagonals through the marked cells.
 * @param {Painter} paint @param {Frame} frame @param {{axes: number[][], mask: number[][]}} cells */
function hatchCells(paint, frame, { axes: [xs, ys], mask }) {
  const every = Math.max(1, Math.round((HATCH_PIXELS * frame.scale * xs.length) / frame.box.width));
  const half = [xs, ys].map((axis) => (axis[1] - axis[0]) / 2);
  const corner = (/** @type {number} */ i, /** @type {number} */ j, /** @type {number} */ sign) =>
    frame.toPixel([xs[i] + sign * half[0], ys[j] + sign * half[1]]);
  const strokes = mask.flatMap((row, j) =>
    row.flatMap((down, i) =>
      down && (i - j) % every === 0 ? [corner(i, j, -1), corner(i, j, 1), [NaN, NaN]] : [],
    ),
  );
  paint.path(strokes, HATCH);
}

addStageLayer({
  order: 12,
  on: [verdict, ...VERDICT_SHOWN, "curves_down", "answers"],
  when: () => verdictShown() && scene.curves_down && scene.answers && verdict.value?.curves_down,
  draw(paint, frame, view, label) {
    const { curves_down, variables } = verdict.value;
    if (variables.length !== view.dimension) return;
    if (curves_down.mask) return hatchCells(paint, frame, curves_down);
    const at = shadeRanges(paint, frame, curves_down.ranges);
    if (at) label({ at, text: "curves down", below: true, style: { fill: COLOUR, weight: 600 } });
  },
});
