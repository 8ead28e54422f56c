/** Events of lessons and challenges. */

import { defaultsOf } from "../schema.js";

/** @typedef {import("../schema.js").Scene} Scene @typedef {import("../schema.js").Values} Values */

/** Sets the scene of a step, and leaves alone what is not a lesson's, such as the camera.
 * @param {Scene} scene @param {Values} values With `lesson`, `answers` and `challenge`. @returns {Scene} */
export const openStep = (scene, values) => ({
  ...scene,
  ...defaultsOf("per_function"),
  ...defaultsOf("setting"),
  ...defaultsOf("lesson"),
  ...values,
  panel: "lessons",
});

/** @param {Scene} scene @returns {Scene} */
export const leaveLesson = (scene) => ({ ...scene, lesson: null, challenge: null, answers: true });

/** Sets fields as a file or a challenge gives them: its solution, or the problem as it was set.
 * @param {Scene} scene @param {Values} values @returns {Scene} */
export const amend = (scene, values) => ({ ...scene, ...values });
