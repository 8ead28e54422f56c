/** Events that change how balls roll. A setting is changed where the ball takes it from. */

import { withOptimizer } from "../optimizers.js";
import { isRacer } from "../racers.js";
import { ballInControl, ownsSetting, settingsOf } from "../requests.js";
import { omit } from "../schema.js";

/** @typedef {import("../schema.js").Scene} Scene @typedef {import("../schema.js").Values} Values */

/** @param {Scene} scene @param {Values} values @param {number} [index] The ball's. @returns {Scene} */
export function changeSettings(scene, values, index = ballInControl(scene)) {
  const ball = scene.balls[index];
  const own = Object.keys(values).filter((name) => ownsSetting(ball, name));
  const shared = omit(values, own);
  // Typing the suggested value makes it a choice too.
  const suggested = scene.suggested.filter((name) => !(name in shared));
  const next = {
    ...scene,
    ...shared,
    ...(suggested.length < scene.suggested.length && { suggested }),
  };
  if (!own.length) return next;
  const settings = { ...ball.settings, ...omit(values, Object.keys(shared)) };
  return { ...next, balls: scene.balls.with(index, { ...ball, settings }) };
}

/** @param {Scene} scene @param {string} name @param {number} value @param {number} [index] @returns {Scene} */
export function changeOption(scene, name, value, index = ballInControl(scene)) {
  const { options } = settingsOf(scene, index);
  return changeSettings(scene, { options: { ...options, [name]: value } }, index);
}

/** Noise and bounds stay in the scene, even if this optimizer cannot use them.
 * @param {Scene} scene @param {string} optimizer @param {number} [index]
 * @param {boolean} [sharesRate] See `withOptimizer`. @returns {Scene} */
export function chooseOptimizer(
  scene,
  optimizer,
  index = ballInControl(scene),
  sharesRate = false,
) {
  const ball = scene.balls[index];
  if (!isRacer(ball)) return withOptimizer(scene, optimizer, sharesRate);
  const settings = { ...omit(ball.settings ?? {}, ["learning_rate", "options"]), optimizer };
  return { ...scene, balls: scene.balls.with(index, { ...omit(ball, ["name"]), settings }) };
}

/** @param {Scene} scene @param {{variable: number, side: number, dimension: number}} place Side 0 is low.
 * @param {number | null} value @returns {Scene} */
export function setBound(scene, { variable, side, dimension }, value) {
  const before = settingsOf(scene, ballInControl(scene)).bounds;
  const bounds = Array.from({ length: dimension }, (_, index) => {
    const pair = before?.[index] ?? [null, null];
    return index === variable ? pair.with(side, value) : pair;
  });
  return changeSettings(scene, { bounds: bounds.flat().some(Number.isFinite) ? bounds : null });
}
