/** The convexity verdict for the scene's function and window. */

import { analysis } from "./analysis.js";
import { scene } from "./scene.js";

export const VERDICT_SHOWN = ["panel", "verdict_shown"];
export const verdictShown = () => scene.panel === "convexity" || scene.verdict_shown;

export const verdict = analysis("convexity", {
  window: () => scene.domain,
  on: VERDICT_SHOWN,
  when: verdictShown,
});
