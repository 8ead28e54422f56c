/** The chord test on the stage: two ends to drag, and the cross-section between them. */

import { drawSection, verdictColour } from "../chord-drawing.js";
import { chordResult, endsOn } from "../chord-test.js";
import { addCompanion } from "../companions.js";
import { clamp, formatPoint } from "../format.js";
import { view } from "../landscape.js";
import { addSection } from "../panels.js";
import { between } from "../picture/frame.js";
import { figure, Picture } from "../picture/picture.js";
import { dispatch, scene, watch } from "../scene.js";
import { CHORD_SHOWN, chordShown } from "../shown.js";
import { signal } from "../signal.js";
import { addStageLayer } from "../stage.js";
import { pointField } from "../variable-boxes.js";

const EDGE_SHARE = 0.035;
const ENDS = /** @type {const} */ (["a", "b"]);

/** An end that is outside the picture, or where f has no value, is parked at the edge, in reach.
 * @param {import("../landscape.js").View} view @param {"a" | "b"} end */
function placeOf(view, end) {
  const [point, result] = [endsOn(view)[end], chordResult.value];
  const value = String(result?.[end]) === String(point) ? result[`${end}_value`] : undefined;
  const at = view.place(point, value);
  if (view.ranges.every(([low, high], axis) => low <= at[axis] && at[axis] <= high)) {
    const onTheFloor = value === null && view.dimension === 2;
    return { at: onTheFloor ? [...at, view.heightRange[0]] : at, parked: false };
  }
  const edge = view.ranges.map(([low, high], axis) => {
    const inset = EDGE_SHARE * (high - low);
    return clamp(Number.isNaN(at[axis]) ? low : at[axis], low + inset, high - inset);
  });
  return { at: edge, parked: true };
}

/** @param {import("../picture/painter.js").Painter} paint @param {number[]} at @param {string} name */
function drawEnd(paint, at, name) {
  paint.circles([at], 11, { fill: "accent", stroke: "paper", width: 2 });
  paint.text(at, name, { fill: "paper", weight: 700 });
}

/** The function along the chord.
 * @param {import("../picture/painter.js").Painter} paint
 * @param {(lambda: number, value: number | null) => number[]} pixelAt
 * @param {{lambdas: number[], curve: (number | null)[]}} result */
function drawCurve(paint, pixelAt, { lambdas, curve }) {
  const pixels = lambdas.map((lambda, k) => pixelAt(lambda, curve[k]));
  paint.path(pixels, { stroke: "curve", width: 3.5 });
}

/** The upright plane through the chord, from the floor of the picture up to the chord or the surface.
 * @param {import("../picture/painter.js").Painter} paint
 * @param {(lambda: number, value: number | null) => number[]} pixelAt
 * @param {{lambdas: number[], curve: (number | null)[], chord_line: (number | null)[]}} result @param {number} floor */
function drawCut(paint, pixelAt, { lambdas, curve, chord_line }, floor) {
  const top = lambdas.map((lambda, k) =>
    pixelAt(lambda, Math.max(curve[k] ?? floor, chord_line[k] ?? floor)),
  );
  const feet = [lambdas[lambdas.length - 1], lambdas[0]].map((lambda) => pixelAt(lambda, floor));
  paint.path([...top, ...feet], { fill: "paper", stroke: "accent", width: 1, alpha: 0.4 });
}

addStageLayer({
  order: 60,
  on: [chordResult, ...CHORD_SHOWN, "chord", "tangent", "answers"],
  when: chordShown,
  draw(paint, frame, view, label) {
    const result = chordResult.value;
    const placeAt = (/** @type {number} */ lambda, /** @type {number | null} */ value = null) =>
      view.place(between(result.b, result.a, lambda), value ?? NaN);
    const pixelAt = (/** @type {Parameters<typeof placeAt>} */ ...at) =>
      frame.toPixel(placeAt(...at));
    if (result?.a?.length === view.dimension) {
      if (view.dimension === 1) drawSection(paint, pixelAt, result, label);
      else if (frame.turn) {
        drawCut(paint, pixelAt, result, view.heightRange[0]);
        drawCurve(paint, pixelAt, result);
        drawSection(paint, pixelAt, result, label);
      } else {
        paint.path([pixelAt(0), pixelAt(1)], { stroke: "accent", width: 3.5 });
        for (const [low, high] of scene.answers && !scene.tangent ? result.violations : []) {
          paint.path([pixelAt(low), pixelAt(high)], { stroke: "bad", width: 7 });
        }
        const fill = scene.answers ? verdictColour(result.holds) : "muted";
        if (!scene.tangent) paint.circles([pixelAt(result.lambda)], 7, { fill, stroke: "paper" });
      }
    }
    for (const end of ENDS) {
      const { at, parked } = placeOf(view, end);
      drawEnd(paint, frame.toPixel(at), end);
      const text = `${end} = ${formatPoint(endsOn(view)[end])}, off the picture`;
      if (parked) label({ at: frame.toPixel(at), text });
    }
  },
  handles: (view) =>
    ENDS.map((end) => ({
      id: `chord-${end}`,
      label: `Chord end ${end}, at ${formatPoint(endsOn(view)[end])}`,
      at: placeOf(view, end).at,
      move(to) {
        const ends = endsOn(view);
        dispatch("choose", { chord: { ...ends, [end]: view.lift(to, ends[end]) } });
      },
    })),
});

/** The vertical range is kept while it fits well, so that the axes hold still during a drag. */
const range = signal([0, 1]);
function fitRange() {
  const result = chordResult.value;
  const lines = [result?.curve, scene.tangent && result?.tangent_line];
  const values = lines.flat().filter(Number.isFinite);
  if (!values.length) return;
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const span = high - low || Math.max(1, Math.abs(low));
  const [from, to] = range.value;
  const fits = from <= low - 0.05 * span && high + 0.05 * span <= to && to - from < 2.5 * span;
  if (!fits) range.set([low - 0.25 * span, high + 0.25 * span]);
}
watch([chordResult, "tangent"], fitRange);

const section = new Picture("The function along the chord", [range], () => ({
  ranges: [[-0.06, 1.06], range.value],
  titles: ["λ", "f"],
  axes: [{ tickvals: [0, 0.5, 1], ticktext: ["1", "0.5", "0"], zeroline: false }, {}],
}));

section.addLayer({
  order: 10,
  on: [chordResult, "tangent", "answers"],
  when: () => chordResult.value?.curve,
  draw(paint, frame, label) {
    const result = chordResult.value;
    // λ runs backwards, so that a is on the left.
    const pixelAt = (/** @type {number} */ lambda, /** @type {number | null} */ value) =>
      frame.toPixel([1 - lambda, value]);
    drawCurve(paint, pixelAt, result);
    drawSection(paint, pixelAt, result, label);
    drawEnd(paint, pixelAt(1, result.a_value), "a");
    drawEnd(paint, pixelAt(0, result.b_value), "b");
  },
});

addCompanion({
  title: "Cross-section",
  element: figure("Cross-section from a to b", section.element),
  order: 20,
  on: [view, ...CHORD_SHOWN],
  when: () => chordShown() && view.value?.dimension !== 1,
});

for (const end of ENDS) {
  const binding = {
    get: () => view.value && endsOn(view.value)[end],
    set: (/** @type {number[]} */ point) =>
      view.value && dispatch("choose", { chord: { ...endsOn(view.value), [end]: point } }),
    on: ["chord", view],
  };
  addSection("convexity", 25, pointField(`Chord end ${end}`, binding)).classList.add("joined");
}
