/** The kinds of critical point, with their names and marks. */

/** @type {Record<string, {title: string, shape: import("./picture/shapes.js").Shape, fill: string}>} */
export const KINDS = {
  global: { title: "global minimum", shape: "star", fill: "gold" },
  edge: { title: "lowest point, on the edge", shape: "star", fill: "paper" },
  local: { title: "local minimum", shape: "down", fill: "paper" },
  minimum: { title: "minimum", shape: "down", fill: "paper" },
  maximum: { title: "maximum", shape: "up", fill: "ink" },
  saddle: { title: "saddle", shape: "diamond", fill: "muted" },
  inflection: { title: "inflection", shape: "square", fill: "muted" },
  corner: { title: "corner", shape: "square", fill: "paper" },
  undecided: { title: "undecided", shape: "circle", fill: "paper" },
};

/** @param {any} point */
export function kindOf({ kind, global, smooth }) {
  // A convex function can have such a point, so "inflection" would mislead.
  if (kind === "inflection" && !smooth) return "corner";
  if (kind !== "minimum" || global === null) return kind;
  return global ? "global" : "local";
}

/** What the legend calls a critical point. @param {any} point */
export const titleOf = (point) => KINDS[kindOf(point)].title;
