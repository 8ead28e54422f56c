/** Events that add, move and remove balls. */

import { unclaimed } from "../opening.js";
import { LINE_UP, racer } from "../racers.js";
import { adding, keeping } from "../streams.js";

/** @typedef {import("../schema.js").Scene} Scene @typedef {import("../schema.js").Values} Values */

/** @param {Scene} scene @param {number[]} start @returns {Scene} */
export function addBall(scene, start) {
  const balls = adding(scene.balls, { start });
  return { ...scene, balls, selected: balls.length - 1 };
}

/** Rolls one ball of the open experiment, in place of the last such. Its settings stay its own.
 * @param {Scene} scene @param {number[]} start @param {Values} settings @returns {Scene} */
export function rollSample(scene, start, settings) {
  const others = keeping(scene.balls, (ball) => !ball.sample_of);
  const balls = adding(others, { start, settings, sample_of: scene.experiment });
  return unclaimed({ ...scene, balls, selected: balls.length - 1 });
}

/** @param {Scene} scene @param {number} index @param {number[]} start @returns {Scene} */
export const moveBall = (scene, index, start) => ({
  ...scene,
  balls: scene.balls.with(index, { ...scene.balls[index], start }),
  selected: index,
});

/** @param {Scene} scene @param {number} index @returns {Scene} */
export const removeBall = (scene, index) => ({
  ...scene,
  balls: keeping(scene.balls, (_, other) => other !== index),
  selected: Math.max(0, index - 1),
});

/** @param {Scene} scene @returns {Scene} */
export const clearBalls = (scene) => ({ ...scene, balls: [] });

/** @param {Scene} scene @returns {Scene} */
export function addRacer(scene) {
  const racing = scene.balls.map((ball) => ball.settings?.optimizer);
  const next = LINE_UP.find((name) => !racing.includes(name)) ?? LINE_UP[0];
  return { ...scene, balls: adding(scene.balls, racer(next, scene.balls[0].start)) };
}

/** Rates that the server chose become the racers' own, to be seen and edited.
 * @param {Scene} scene @param {number[]} rates @returns {Scene} */
export function rateRacers(scene, rates) {
  if (scene.balls.every((ball, k) => ball.settings?.learning_rate === rates[k])) return scene;
  const balls = scene.balls.map((ball, k) => ({
    ...ball,
    settings: { ...ball.settings, learning_rate: rates[k] },
  }));
  return unclaimed({ ...scene, balls });
}

/** As `rateRacers`, but the user asked for it, so it is a step that Back undoes. */
export const tuneRacers = rateRacers;
