/** Minima, maxima and saddles, marked on the stage. */

import { allowedWindow, analysis } from "../analysis.js";
import { byId, el, fill } from "../dom.js";
import { KINDS, kindOf } from "../landmark-kinds.js";
import { view } from "../landscape.js";
import { canvasPainter } from "../picture/painter.js";
import { marker } from "../picture/shapes.js";
import { derived, render, scene } from "../scene.js";
import { signal } from "../signal.js";
import { addStageLayer } from "../stage.js";
import { theme, typeface } from "../theme.js";

// Beyond this many, marks shrink and only minima keep theirs.
const CROWD = 40;
const MOST_MARKS = 600;
const RIPPLE = 1e-9;

const found = analysis("critical-points", {
  window: allowedWindow,
  on: [],
  when: () => typeof scene.function === "string",
  fields: { exact: false },
});
/** The reply of POST /critical-points, or null. Too hard a function simply has no marks. */
const survey = derived([found], () => (found.value?.refusal ? null : found.value));

/** @typedef {{at: number[], value: number, kind: string}} Mark */

/** Easom's function has hundreds of true minima that are less than 10⁻²⁰ deep. @param {{value: number}} point */
const isRipple = ({ value }) =>
  Math.abs(value) < RIPPLE * Math.abs(survey.value.minimum?.value ?? 0);

/** @returns {Mark[]} */
function findMarks() {
  // A slice passes through almost none of them, so marks there would mislead.
  if (!survey.value || survey.value.variables.length > 2) return [];
  const { points, minimum } = survey.value;
  /** @type {Mark[]} */
  const all = points.map((/** @type {any} */ point) => ({ ...point, kind: kindOf(point) }));
  const rank = (/** @type {Mark} */ mark) => Object.keys(KINDS).indexOf(mark.kind);
  const wells = all.filter((mark) => KINDS[mark.kind].title.endsWith("minimum"));
  const deep = wells.filter((mark) => !isRipple(mark));
  const marks = (all.length > CROWD && deep.length ? deep : all).sort((a, b) => rank(a) - rank(b));
  const onEdge = minimum?.proved && minimum.on_boundary && marks[0]?.kind !== "global";
  const edges = (onEdge ? minimum.at : []).map((/** @type {number[]} */ at) => ({
    ...minimum,
    at,
    kind: "edge",
  }));
  return [...edges, ...marks].slice(0, MOST_MARKS).reverse();
}

const marks = signal(findMarks());
survey.subscribe(() => marks.set(findMarks()));

/** @param {import("../picture/painter.js").Painter} paint @param {number[]} at @param {string} kind @param {number} size */
function drawMark(paint, at, kind, size) {
  const { shape, fill } = KINDS[kind];
  marker(paint, at, shape, size, { fill, stroke: "ink", width: size > 4 ? 1.5 : 1 });
}

addStageLayer({
  order: 45,
  on: [marks, "answers"],
  when: () => scene.answers && survey.value?.variables.length === view.value?.dimension,
  draw(paint, frame, view, label) {
    const pixelOf = (/** @type {number[]} */ at, /** @type {number | null} */ value = null) =>
      frame.toPixel(view.place(at, value));
    for (const { kind, samples } of view.dimension <= 2 ? (survey.value.regions ?? []) : []) {
      const pixels = samples.map((/** @type {number[]} */ at) => pixelOf(at));
      if (kind === "minima")
        paint.circles(pixels, 2.5, { fill: "gold", stroke: "ink", width: 0.5 });
    }
    for (const { at, value, kind } of marks.value) {
      const small = marks.value.length > CROWD && kind !== "global";
      drawMark(paint, pixelOf(at, value), kind, small ? 2.5 : 5.5);
      if (marks.value.length <= CROWD) label({ at: pixelOf(at, value), text: "" });
    }
  },
});

/** @param {string} kind */
function legendEntry(kind) {
  const swatch = el("canvas", { width: 48, height: 48, "aria-hidden": "true" });
  const context = swatch.getContext("2d");
  if (context) drawMark(canvasPainter(context, { ...typeface(), scale: 2.4 }), [24, 24], kind, 5.5);
  return el("li", {}, swatch, KINDS[kind].title);
}

const legend = el("ul", {
  id: "legend",
  "data-answer": true,
  "aria-label": "Marks on the picture",
});
byId("stage").append(legend);
render([marks, theme], () => {
  const present = Object.keys(KINDS).filter((kind) =>
    marks.value.some((mark) => mark.kind === kind),
  );
  const partial = marks.value.length > 0 && !survey.value.complete;
  const thinned = marks.value.length > 0 && marks.value.length < survey.value.points.length;
  const note = thinned ? "others are unmarked" : partial && "there may be others";
  fill(legend, ...present.map(legendEntry), note && el("li", {}, note));
});
