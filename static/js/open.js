/** Moving to another function, and what happens at start-up. */

import { replayWhenReady, runs } from "./runs.js";
import { defineFields, initialValues, update } from "./scene.js";
import * as valid from "./valid.js";

defineFields({ example: { initial: null, valid: valid.nullable(valid.text), perFunction: true } });

/** Opens `patch.function`, resets what belonged to the last one, and rolls the balls.
 * @param {Partial<import("./scene.js").Scene>} patch */
export function openFunction(patch) {
  runs.set([]);
  update({ ...initialValues((field) => field.perFunction), ...patch });
  replayWhenReady();
}

/** @param {number[][]} starts */
export const ballsAt = (starts) => starts.map((start) => ({ start }));

/** @param {import("./catalogue.js").Example} example */
export function openExample({ name, formula, domain, starts, learning_rate, optimizer, steps }) {
  openFunction({
    ...initialValues((field) => field.setting),
    ...{ example: name, function: formula, domain, balls: ballsAt(starts) },
    ...{ learning_rate, optimizer, steps },
  });
}

/** Awaited in turn once every feature and the catalogue have loaded. Then the address is
 * opened, or if there is still no function, the gallery's first. @type {(() => unknown)[]} */
export const startHooks = [];
