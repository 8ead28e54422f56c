/** What the events that move to another function have in common. */

import { defaultsOf } from "./schema.js";

/** @typedef {import("./schema.js").Scene} Scene @typedef {import("./schema.js").Values} Values */

/** Whether the user chose this field's value. @param {Scene} scene @param {string} name */
export const isChosen = (scene, name) => scene[name] !== null && !scene.suggested.includes(name);

/** Marks `values` as suggestions. @param {Scene} scene @param {Values} values @returns {Scene} */
export const withSuggested = (scene, values) => ({
  ...scene,
  ...values,
  suggested: [...new Set([...scene.suggested, ...Object.keys(values)])].sort(),
});

/** Marks a change as not the user's own, so that the suggestions in it stay suggestions.
 * @param {Scene} scene */
export const unclaimed = (scene) => withSuggested(scene, {});

/** The scene without what belonged to its function. @param {Scene} scene @returns {Scene} */
export function cleared(scene) {
  const blank = defaultsOf("per_function");
  const suggested = scene.suggested.filter((name) => !(name in blank));
  // An open question is about the last function, and would hold the next one's balls still.
  const asking = scene.lesson && scene.lesson.choice === undefined && !scene.answers;
  const lesson = asking && { lesson: null, answers: true };
  return { ...scene, ...blank, function: null, suggested, ...lesson };
}
