/** With more than two weights, slices the loss through where the first ball ends. */

import { runs, selectedRun } from "../runs.js";
import { dispatch, scene, watch } from "../scene.js";
import { settledProblem } from "./predictions.js";

const MARGIN = 1.2;

watch([runs], () => {
  const [one, run] = [settledProblem(), selectedRun()];
  if (!one || scene.slice || run?.request.function !== one.spec) return;
  const { points, reply } = run;
  if (!(points[0]?.length > 2) || reply.status === "diverged") return;
  const last = points.length - 1;
  if (one.view === "regret" || points[0].length === 3 || last < 2) {
    const variables = one.view === "regret" ? [0, 1] : [1, 2];
    return dispatch("suggest", { slice: { variables, through: points[last] } });
  }
  // Steps 0, 1, 2, 4, 8 and so on outline a path, and keep a link short.
  const path = points.filter((_, step) => (step & (step - 1)) === 0 || step === last);
  const away = (/** @type {number[]} */ point) =>
    Math.hypot(...point.map((w, k) => w - points[last][k]));
  // A square around the path's end, which is the origin of its plane.
  const reach = Number((MARGIN * Math.max(...path.map(away))).toPrecision(2));
  const side = [-reach, reach];
  dispatch("suggest", { slice: { path, ...(reach > 0 && { window: [side, side] }) } });
});
