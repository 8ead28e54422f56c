/** The convexity verdict for the scene's function, window and bounds. */

import { analysis } from "./analysis.js";
import { scene } from "./scene.js";

export const VERDICT_SHOWN = ["panel", "verdict_shown"];
export const verdictShown = () => scene.panel === "convexity" || scene.verdict_shown;

export const verdict = analysis("convexity", {
  on: VERDICT_SHOWN,
  when: verdictShown,
});
