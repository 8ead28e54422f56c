/** The convexity verdict for the scene's function and window. */

import { analysis } from "./analysis.js";
import { defineFields, scene } from "./scene.js";
import * as valid from "./valid.js";

// Finds the verdict under panels other than its own, for a lesson to show.
defineFields({ verdict_shown: { initial: false, valid: valid.boolean } });

export const VERDICT_SHOWN = ["panel", "verdict_shown"];
export const verdictShown = () => scene.panel === "convexity" || scene.verdict_shown;

export const verdict = analysis("convexity", {
  window: () => scene.domain,
  on: VERDICT_SHOWN,
  when: verdictShown,
});
