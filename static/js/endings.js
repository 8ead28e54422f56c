/** How a run ended, in two or three words. The full sentence is the server's `message`. */

import { optimizerNamed } from "./catalogue.js";
import { scene } from "./scene.js";

/** @type {Record<string, string>} */
const WORDS = {
  global_minimum: "global minimum",
  local_minimum: "local minimum",
  minimum: "a minimum",
  saddle: "stuck on a saddle",
  maximum: "stuck on a maximum",
  flat: "stalled on the flat",
  converged: "settled",
  out_of_steps: "not settled",
  cycle: "never settles",
  diverged: "diverged",
  undefined: "no next step",
};

/** @param {{status?: string, outcome?: string | null, basin?: {global: boolean | null} | null}} reply */
export function endingOf({ status, outcome, basin }) {
  if (!outcome && typeof basin?.global === "boolean" && status === "out_of_steps") {
    return `in ${basin.global ? "the global" : "a local"} well`;
  }
  return WORDS[outcome ?? status ?? ""] ?? "cannot start";
}

/** A racer goes by its optimizer. @param {import("./scene.js").Ball | undefined} ball */
export const givenName = (ball) =>
  ball?.name ??
  (scene.experiment === "race" ? optimizerNamed(ball?.settings?.optimizer)?.title : undefined);

/** @param {import("./scene.js").Ball | undefined} ball @param {number} index */
export const ballName = (ball, index) => givenName(ball) ?? `Ball ${index + 1}`;
