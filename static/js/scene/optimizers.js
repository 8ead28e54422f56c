/** Changing the shared optimizer, without losing what was chosen for the last one. */

import { isChosen } from "./opening.js";
import { omit } from "./schema.js";

/** @typedef {import("./schema.js").Scene} Scene */

/** @param {Scene} scene @param {string} optimizer
 * @param {boolean} [sharesRate] Whether both multiply plain gradients by the rate, so that comparing
 *   them at one rate makes sense. @returns {Scene} */
export function withOptimizer(scene, optimizer, sharesRate = false) {
  if (optimizer === scene.optimizer) return scene;
  const leaving = {
    ...(isChosen(scene, "learning_rate") && { learning_rate: scene.learning_rate }),
    ...(scene.options && { options: scene.options }),
  };
  const others = omit(scene.other_optimizers, [optimizer]);
  const { learning_rate = null, options = null } = scene.other_optimizers[optimizer] ?? {};
  return {
    ...scene,
    optimizer,
    options,
    learning_rate: sharesRate ? scene.learning_rate : learning_rate,
    other_optimizers: {
      ...others,
      ...(Object.keys(leaving).length && { [scene.optimizer]: leaving }),
    },
  };
}
