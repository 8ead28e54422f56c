/** Changing the shared optimizer, without losing what was chosen for the last one. */

import { isChosen } from "./opening.js";
import { omit } from "./schema.js";

/** @typedef {import("./schema.js").Scene} Scene */

// These multiply the plain gradient by the rate, so comparing them at one rate makes sense.
const SHARE_A_RATE = ["gd", "sgd", "coordinate", "momentum", "nesterov"];

/** @param {Scene} scene @param {string} optimizer @returns {Scene} */
export function withOptimizer(scene, optimizer) {
  if (optimizer === scene.optimizer) return scene;
  const leaving = {
    ...(isChosen(scene, "learning_rate") && { learning_rate: scene.learning_rate }),
    ...(scene.options && { options: scene.options }),
  };
  const others = omit(scene.other_optimizers, [optimizer]);
  const { learning_rate = null, options = null } = scene.other_optimizers[optimizer] ?? {};
  const sharesRate = [optimizer, scene.optimizer].every((name) => SHARE_A_RATE.includes(name));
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
