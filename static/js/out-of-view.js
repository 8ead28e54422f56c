/** Places that the window leaves out, and the way to bring them in. */

import { analysis } from "./analysis.js";
import { tidy } from "./format.js";
import { derived, dispatch, scene } from "./scene.js";

const MARGIN = 0.2;

/** @param {number[]} point @param {(number | null)[][] | null | undefined} box Null is an open end. */
export const isWithin = (point, box) =>
  (box ?? []).every(
    (side, k) => (side?.[0] ?? -Infinity) <= point[k] && point[k] <= (side?.[1] ?? Infinity),
  );

/** Widens the window if one of `points` is on its edge or beyond. @param {number[][]} points */
export function bringIntoView(points) {
  const domain = scene.domain?.map(([low, high], k) => {
    const places = points.map((point) => point[k]);
    const [least, most] = [Math.min(...places), Math.max(...places)];
    const room = MARGIN * (Math.max(high, most) - Math.min(low, least));
    return [
      least <= low ? tidy(least - room, room / 2) : low,
      most >= high ? tidy(most + room, room / 2) : high,
    ];
  });
  if (String(domain) !== String(scene.domain)) dispatch("choose", { domain });
}

// A slider leaves the window where it is, so the server is asked about one that it picks itself.
const reframed = analysis("critical-points", {
  on: [],
  when: () => Object.keys(scene.parameters).length > 0 && (scene.domain?.length ?? 0) <= 2,
  fields: { domain: null, bounds: null, exact: false },
});

/** Critical points of a formula with sliders that lie outside the window. There may be more. */
export const criticalPointsOutOfView = derived([reframed], () =>
  (reframed.value?.points ?? [])
    .map((/** @type {{at: number[]}} */ point) => point.at)
    .filter((/** @type {number[]} */ at) => !isWithin(at, scene.domain)),
);
