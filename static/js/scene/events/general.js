/** Events that are about no field in particular. */

import { unclaimed, withSuggested } from "../opening.js";
import { DEFAULTS, FIELDS } from "../schema.js";

/** @typedef {import("../schema.js").Scene} Scene @typedef {import("../schema.js").Values} Values */

/** Sets fields that no rule is about, such as a switch or the window.
 * @param {Scene} scene @param {Values} values @returns {Scene} */
export function choose(scene, values) {
  for (const name of Object.keys(values)) {
    if (!(name in FIELDS)) throw new Error(`The scene has no field "${name}".`);
    if (FIELDS[name].roles?.includes("ruled")) throw new Error(`"${name}" has its own events.`);
  }
  return { ...scene, ...values };
}

/** Fills in what the scene left to the server, unless the user has chosen meanwhile.
 * @param {Scene} scene @param {Values} values @returns {Scene} */
export function suggest(scene, values) {
  const open = Object.entries(values).filter(([name]) => scene[name] === null);
  return open.length ? withSuggested(scene, Object.fromEntries(open)) : scene;
}

/** Replaces the scene by one from a link, a file or the history. @param {Scene} _ @param {Values} saved @returns {Scene} */
export const openScene = (_, saved) => unclaimed({ ...DEFAULTS, ...saved });

/** As `openScene`, for an earlier state of the same function, whose runs need not start again. */
export const undo = openScene;
