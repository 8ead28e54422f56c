/** Events of lessons and challenges. */

import { defaultsOf, fieldsWith, OMITTED, pick } from "../schema.js";

/** @typedef {import("../schema.js").Scene} Scene @typedef {import("../schema.js").Values} Values */

/** Sets the scene of a step, and leaves alone what is not a lesson's, such as the camera.
 * @param {Scene} scene @param {Values} values With `lesson`, `answers` and `challenge`. @returns {Scene} */
export function openStep(scene, values) {
  const blank = {
    ...defaultsOf("per_function"),
    ...defaultsOf("setting"),
    // A lesson file is stored, as a link is, so what it leaves out keeps its meaning.
    ...pick(OMITTED, fieldsWith("lesson")),
  };
  // These suit the lesson's function, and so give way to one that the student types.
  const suggested = ["balls", "chord", "domain", "learning_rate"];
  return { ...scene, ...blank, ...values, panel: "lessons", suggested };
}

/** @param {Scene} scene @returns {Scene} */
export const leaveLesson = (scene) => ({ ...scene, lesson: null, challenge: null, answers: true });

/** Sets fields as a file or a challenge gives them: its solution, or the problem as it was set.
 * @param {Scene} scene @param {Values} values @returns {Scene} */
export const amend = (scene, values) => ({ ...scene, ...values });
