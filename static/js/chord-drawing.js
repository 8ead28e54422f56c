/** The cross-section of f along a chord, drawn alike on the stage in 1-D and beside it otherwise. */

import { formatNumber } from "./format.js";
import { scene } from "./scene.js";

/** @param {boolean | null} holds */
export const verdictColour = (holds) => (holds === null ? "muted" : holds ? "good" : "bad");

/**
 * @param {import("./picture/painter.js").Painter} paint
 * @param {(lambda: number, value: number | null) => number[]} pixelAt
 * @param {any} result A reply of POST /chord.
 * @param {(label: import("./picture/labels.js").Label) => void} label
 */
export function drawSection(paint, pixelAt, result, label) {
  const { lambdas, lambda, a_value, b_value } = result;
  /** @param {string} name @param {number[]} range @returns {number[][]} */
  const line = (name, [low, high] = [0, 1]) =>
    lambdas.flatMap((/** @type {number} */ at, /** @type {number} */ index) =>
      low <= at && at <= high ? [pixelAt(at, result[name][index])] : [],
    );
  /** Two values that are being compared at one λ. @param {number} at @param {[string, number][]} sides @param {boolean | null} holds */
  function compare(at, sides, holds) {
    const pixels = sides.map(([, value]) => pixelAt(at, value));
    const colour = scene.answers ? verdictColour(holds) : "muted";
    paint.path(pixels, { stroke: colour, width: 4 });
    paint.circles(pixels, 5.5, { fill: colour, stroke: "paper", width: 1.5 });
    sides.forEach(([name, value], side) => {
      const text = `${name} ${formatNumber(value)}`;
      label({ at: pixels[side], text, below: value < sides[1 - side][1], style: { weight: 600 } });
    });
  }

  if (scene.tangent) {
    paint.path(line("tangent_line"), { stroke: "pink", width: 3.5 });
    compare(
      0,
      [
        ["f(b) =", b_value],
        ["tangent", result.tangent_value],
      ],
      result.tangent_holds,
    );
    return;
  }
  for (const range of scene.answers ? result.violations : []) {
    const outline = [...line("curve", range), ...line("chord_line", range).reverse()];
    paint.path(
      outline.filter(([, y]) => Number.isFinite(y)),
      { fill: "bad", alpha: 0.25 },
    );
  }
  paint.path([pixelAt(1, a_value), pixelAt(0, b_value)], { stroke: "accent", width: 3.5 });
  compare(
    lambda,
    [
      ["curve", result.function_value],
      ["chord", result.chord_value],
    ],
    result.holds,
  );
}
