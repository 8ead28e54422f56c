/** Which views have the stage. Features read it here, so that none needs to know another. */

import { derived, scene } from "./scene.js";

export const CHORD_SHOWN = ["panel", "chord_shown"];
export const chordShown = () => scene.panel === "convexity" || scene.chord_shown;

/** @type {Record<string, string>} */
export const EXPERIMENT_TITLES = {
  rain: "Rain",
  basins: "Basin map",
  odds: "Escape odds",
  sweep: "Learning-rate sweep",
  race: "Race",
};

export const ACTIVE = ["experiment", "panel"];
/** It stays on beside the other panels, whose settings it follows. The chord needs the stage. */
export const activeExperiment = () => (scene.panel === "convexity" ? null : scene.experiment);

export const ballsShown = derived(
  [...CHORD_SHOWN, ...ACTIVE],
  () => !chordShown() && activeExperiment() !== "rain",
);

/** The view that has taken the balls' place, if one has. */
export function insteadOfBalls() {
  if (chordShown()) return "the chord test";
  return ballsShown.value ? "" : EXPERIMENT_TITLES.rain;
}
