/** A painter for drawing on a landscape, whose colours run from nearly black to nearly white. */

import { distance } from "./frame.js";
import { drawable } from "./painter.js";
import { ReliefFrame } from "./relief.js";
import { HIDDEN_ALPHA } from "./shapes.js";

/** @typedef {import("./painter.js").Painter} Painter @typedef {import("./painter.js").Style} Style */

const CASING_WIDTH = 2;
// Smaller discs come in hundreds, and edging them would double the cost of a frame.
const SMALLEST_EDGED = 4.5;
const WASH = 2.4;
const PIECE_PIXELS = 5;
const MOST_PIECES = 1500;
const GAP = [NaN, NaN];

/** @param {string} [name] */
const isBright = (name) => /^ball-\d$|-bright$/.test(name ?? "");

/** A ball's colour is dark enough to be read on paper, and has a bright twin for the map.
 * @param {string} [name] */
const bright = (name) => name?.replace(/^ball-\d$/, "$&-bright");

/** Gives every line an edge of the opposite tone. @param {Painter} paint @returns {Painter} */
function cased(paint) {
  /** @param {Style} style */
  const brightened = (style) => ({
    ...style,
    stroke: bright(style.stroke),
    fill: bright(style.fill),
  });
  return {
    ...paint,
    path(points, style) {
      const { stroke, fill, width = 2, alpha = 1 } = style;
      const edge = isBright(stroke ?? fill) ? "casing" : "paper";
      if (width > 1 && (fill ? !stroke && alpha > 0.5 : stroke)) {
        const outline = (stroke ? width : 0) + Math.min(CASING_WIDTH, 1.2 * width);
        paint.path(points, {
          ...style,
          fill: undefined,
          stroke: edge,
          width: outline,
          alpha: 0.75 * alpha,
        });
      }
      // A tint would turn to mud on dark ground, so the ground is first washed out.
      if (fill && !stroke && alpha < 0.5)
        paint.path(points, { fill: "paper", alpha: WASH * alpha });
      paint.path(points, brightened(style));
    },
    circles(centres, radius, style) {
      const stroke = isBright(style.fill) ? "casing" : "paper";
      paint.circles(
        centres,
        radius,
        brightened(
          style.stroke || radius < SMALLEST_EDGED ? style : { ...style, stroke, width: 1 },
        ),
      );
    },
  };
}

/** Each line's parts in sight, and those behind a hill. @param {ReliefFrame} frame @param {number[][]} points */
function splitBySight(frame, points) {
  /** @type {number[][][]} */
  const parts = [[], []];
  const mostPieces = Math.ceil(MOST_PIECES / points.length);
  points.forEach((to, index) => {
    const from = points[index - 1];
    if (!from || !drawable(from) || !drawable(to)) return;
    const pieces = Math.min(mostPieces, Math.ceil(distance(from, to) / PIECE_PIXELS));
    for (let piece = 1, before = from; piece <= pieces; piece++) {
      const next = piece === pieces ? to : frame.along(from, to, piece / pieces);
      const part = parts[Number(frame.hides(next))];
      if (part.at(-1) !== before) part.push(GAP, before);
      part.push(next);
      before = next;
    }
  });
  return parts;
}

/** Leaves only a trace of what a hill hides. @param {Painter} paint @param {ReliefFrame} frame @returns {Painter} */
function occluded(paint, frame) {
  return {
    ...paint,
    hides: frame.hides,
    path(points, style) {
      if (style.fill) return paint.path(points, style);
      const [seen, hidden] = splitBySight(frame, points);
      paint.path(hidden, { stroke: style.stroke, width: 1, dash: [2, 5], alpha: 2 * HIDDEN_ALPHA });
      paint.path(seen, style);
    },
    circles(centres, radius, style) {
      const seen = centres.filter((centre) => !frame.hides(centre));
      // A lone ball or end can still be found and dragged.
      if (centres.length === 1 && !seen.length)
        paint.circles(centres, radius, { ...style, alpha: HIDDEN_ALPHA });
      else paint.circles(seen, radius, style);
    },
  };
}

/** @param {Painter} paint @param {import("./frame.js").Frame} frame */
export const inked = (paint, frame) =>
  frame instanceof ReliefFrame ? occluded(cased(paint), frame) : cased(paint);
