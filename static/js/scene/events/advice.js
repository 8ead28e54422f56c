/** Taking the server's advice on the selected ball's run. */

import { settingsOf } from "../requests.js";
import { moveBall } from "./balls.js";
import { changeModel } from "./data.js";
import { changeSettings, chooseOptimizer } from "./settings.js";

/** @typedef {import("../schema.js").Scene} Scene @typedef {import("../schema.js").Values} Values */

/** Leaves a scene whose request is the one that the server tried.
 * @param {Scene} scene @param {Values} change An advice's `change`. @returns {Scene} */
export function followAdvice(scene, change) {
  const { function: model, start, optimizer, options, ...settings } = change;
  const { options: held, ...kept } = settingsOf(scene, scene.selected);
  const ball = scene.balls[scene.selected];
  let next = scene;
  if (model) {
    next = changeModel(scene, model);
    // New weights start afresh, but this ball goes on with all its settings.
    if (next.balls !== scene.balls) {
      const stream = ball.stream ?? scene.selected;
      const balls = [{ start: ball.start, ...(stream > 0 && { stream }) }];
      next = changeSettings({ ...next, balls, selected: 0 }, kept);
    }
  }
  if (optimizer) next = chooseOptimizer(next, optimizer);
  next = changeSettings(next, { ...settings, options: options ? { ...held, ...options } : held });
  return start ? moveBall(next, next.selected, start) : next;
}
