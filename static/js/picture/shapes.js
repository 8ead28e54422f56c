/** Marks made from a painter's few strokes. */

import { distance } from "./frame.js";

/** @typedef {import("./painter.js").Painter} Painter @typedef {import("./painter.js").Style} Style */

/** How much shows of what lies behind a hill. */
export const HIDDEN_ALPHA = 0.3;

/** Corners, the first one's angle in turns, and the radius of each as a share of the size. */
const POLYGONS = {
  square: { corners: 4, turn: 1 / 8, radii: [1.25] },
  diamond: { corners: 4, turn: 0, radii: [1.3] },
  up: { corners: 3, turn: -1 / 4, radii: [1.35] },
  down: { corners: 3, turn: 1 / 4, radii: [1.35] },
  star: { corners: 10, turn: -1 / 4, radii: [1.55, 0.7] },
};

/** @typedef {keyof typeof POLYGONS | "circle"} Shape */

/** @param {Painter} paint @param {number[]} at @param {Shape} shape @param {number} size @param {Style} style */
export function marker(paint, at, shape, size, style) {
  if (shape === "circle") return paint.circles([at], size, style);
  const { corners, turn, radii } = POLYGONS[shape];
  const outline = Array.from({ length: corners + 1 }, (_, index) => {
    const angle = 2 * Math.PI * (turn + index / corners);
    const radius = size * paint.scale * radii[index % radii.length];
    return [at[0] + radius * Math.cos(angle), at[1] + radius * Math.sin(angle)];
  });
  paint.path(outline, paint.hides?.(at) ? { ...style, alpha: HIDDEN_ALPHA } : style);
}

/** @param {Painter} paint @param {number[]} from @param {number[]} to @param {Style} style */
export function arrow(paint, from, to, style) {
  const length = distance(from, to);
  if (!(length > 1)) return;
  const head = Math.min(length, 4 + 3 * (style.width ?? 2));
  const [x, y] = [0, 1].map((axis) => ((to[axis] - from[axis]) / length) * head);
  const neck = [to[0] - x, to[1] - y];
  const barbs = [-0.45, 0.45].map((side) => [neck[0] + side * y, neck[1] - side * x]);
  paint.path([from, neck], style);
  paint.path([to, ...barbs], { fill: style.stroke, alpha: style.alpha });
}

/** @param {Painter} paint @param {import("./painter.js").Box} box @param {Style} style */
export function rectangle(paint, { left, top, width, height }, style) {
  const [right, bottom] = [left + width, top + height];
  const corners = [left, right, right, left, left].map((x, i) => [x, i & 2 ? bottom : top]);
  paint.path(corners, style);
}

const PLATE_RADIUS = 6;

/** A rounded card of paper, on which text can be read over any ground.
 * @param {Painter} paint @param {import("./painter.js").Box} box */
export function plate(paint, { left, top, width, height }) {
  const radius = PLATE_RADIUS * paint.scale;
  const outline = [0, 1, 2, 3].flatMap((corner) => {
    const x = corner % 3 ? left + radius : left + width - radius;
    const y = corner < 2 ? top + height - radius : top + radius;
    return [0, 1, 2, 3].map((part) => {
      const angle = (Math.PI / 2) * (corner + part / 3);
      return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
    });
  });
  paint.path(outline, { fill: "paper", stroke: "plate-edge", width: 1 });
}

/** Drops the points within `spacing` of the last one kept. @param {number[][]} pixels @param {number} spacing */
export function thinned(pixels, spacing) {
  let last = [NaN, NaN];
  return pixels.filter((pixel) => {
    if (Math.abs(pixel[0] - last[0]) + Math.abs(pixel[1] - last[1]) < spacing) return false;
    last = pixel;
    return true;
  });
}

const TANGLED_PIXELS = 5000;
const BOLD_SEGMENTS = 20;
const MOST_SEGMENTS = 3000;

/**
 * A run's line. One that paints over itself, as a cycle or a noisy run does, goes on as a hairline,
 * which is clearer and far quicker; of a very long one only the two ends are drawn.
 * @param {Painter} paint @param {number[][]} pixels @param {Style} style
 */
export function trail(paint, pixels, style) {
  const kept = thinned(pixels, 1);
  const length = kept.reduce(
    (sum, pixel, k) => sum + (k ? distance(pixel, kept[k - 1]) || 0 : 0),
    0,
  );
  if (kept.length > MOST_SEGMENTS)
    kept.splice(MOST_SEGMENTS / 2, kept.length - MOST_SEGMENTS, [NaN, NaN]);
  const bold = length > TANGLED_PIXELS ? BOLD_SEGMENTS : kept.length;
  paint.path(kept.slice(0, bold + 1), style);
  paint.path(kept.slice(bold), { ...style, width: 1 });
}
