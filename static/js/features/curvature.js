/** The curvature at the selected ball: an ellipse with the condition number, or a parabola. */

import { follow } from "../api.js";
import { clock } from "../clock.js";
import { formatNumber } from "../format.js";
import { view } from "../landscape.js";
import { addOverlay } from "../overlays.js";
import { runs, selectedRun } from "../runs.js";
import { render, scene } from "../scene.js";
import { ballsShown, insteadOfBalls } from "../shown.js";
import { signal } from "../signal.js";
import { addStageLayer } from "../stage.js";

// Of the picture's shorter side.
const RADIUS = 0.17;
const COLOUR = "ball-5";
/** @type {Record<string, string>} */
const SHAPES = {
  saddle: "curves up and down",
  dome: "curves down",
  degenerate: "zero curvature in some direction",
};

addOverlay("Curvature", "curvature", 40, insteadOfBalls);

const point = signal(/** @type {number[] | undefined} */ (undefined));
render([clock, runs, "selected", "curvature"], () => {
  const run = scene.curvature ? selectedRun() : undefined;
  point.set(run?.points[Math.min(Math.floor(clock.step), run.length)]);
});

const local = signal(/** @type {any} */ (null));

follow([point, view], async (ask) => {
  const [at, shown] = [point.value, view.value];
  if (!at || at.length !== shown?.dimension) return local.set(null);
  const sides = shown.ranges.slice(0, shown.dimension).map(([low, high]) => high - low);
  const outline = { radius: RADIUS * Math.min(...sides), plane: shown.reply.slice?.directions };
  local.set({ at, ...(await ask("curvature", { ...shown.subject, point: at, ...outline })) });
});

/** @param {any} reply */
function describe({ shape, curvatures, condition }) {
  if (!shape) return "no curvature to show here";
  if (curvatures.length === 1) return `f″ = ${formatNumber(curvatures[0])}`;
  if (condition) return `condition number ${formatNumber(condition, 3)}`;
  return SHAPES[shape];
}

addStageLayer({
  order: 36,
  on: [local, ballsShown],
  when: () => ballsShown.value && local.value?.at.length === view.value?.dimension,
  draw(paint, frame, view, label) {
    const { at, parabola, ellipse, axes } = local.value;
    const pixelOf = (/** @type {number[]} */ place) => frame.toPixel(view.place(place));
    const outline = parabola?.map(frame.toPixel) ?? ellipse?.map(pixelOf) ?? [];
    if (ellipse) paint.path(outline, { fill: COLOUR, alpha: 0.15 });
    paint.path(outline, { stroke: COLOUR, width: 3 });
    /** @type {number[][]} */
    const marks = [pixelOf(at), ...outline];
    for (const { curvature, ends } of axes ?? []) {
      const dash = curvature > 0 ? [] : [5, 6];
      paint.path(ends.map(pixelOf), { stroke: COLOUR, width: ellipse ? 1.5 : 3, dash });
      marks.push(...ends.map(pixelOf));
    }
    const [top] = marks.filter((mark) => frame.contains(mark)).sort((a, b) => a[1] - b[1]);
    if (top)
      label({
        at: top,
        text: describe(local.value),
        style: { fill: COLOUR, weight: 700, size: 17 },
      });
  },
});
