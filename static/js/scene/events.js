/** Every way in which a scene can change. An event is a pure function that gives the next scene. */

import * as advice from "./events/advice.js";
import * as balls from "./events/balls.js";
import * as data from "./events/data.js";
import * as functions from "./events/functions.js";
import * as general from "./events/general.js";
import * as lessons from "./events/lessons.js";
import * as settings from "./events/settings.js";
import { enforceRules } from "./rules.js";

export const EVENTS = {
  ...general,
  ...functions,
  ...settings,
  ...balls,
  ...data,
  ...lessons,
  ...advice,
};

/** These bring the server's answers, so they belong to the user's last action. @type {EventName[]} */
export const REPLIES = ["suggest", "modelBuilt", "rateRacers"];

/**
 * @typedef {import("./schema.js").Scene} Scene
 * @typedef {keyof typeof EVENTS} EventName
 */
/**
 * @template {EventName} Name
 * @typedef {Parameters<(typeof EVENTS)[Name]> extends [any?, ...infer Rest] ? Rest : never} Details
 */

/** @template {EventName} Name @param {Scene} scene @param {Name} name @param {Details<Name>} details @returns {Scene} */
export function reduce(scene, name, ...details) {
  const event = /** @type {(scene: Scene, ...details: any[]) => Scene} */ (EVENTS[name]);
  return Object.freeze(enforceRules(event(scene, ...details), scene));
}
