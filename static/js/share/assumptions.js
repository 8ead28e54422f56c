/** What a scene leaves to the server's lists. It is saved too, in case a later release changes them. */

import { exampleNamed, optimizerNamed } from "../catalogue.js";
import { SAMPLE_SIZE } from "../data/problem.js";
import { entryOf } from "../data/state.js";
import { FIELDS, omit } from "../scene/schema.js";
import { conforms } from "../scene/validation.js";

/**
 * @typedef {Record<string, any>} Fields
 * @typedef {object} Assumption
 * @property {(scene: Fields) => unknown} today Undefined if the scene does not depend on it.
 * @property {object} schema
 * @property {(scene: Fields, then: any) => Fields} keep The patch that makes the scene mean what it did.
 */

/** @type {(scene: Fields) => string[]} */
const optimizersOf = ({ optimizer, balls }) => [
  optimizer,
  ...balls.flatMap((/** @type {Fields} */ ball) => ball.settings?.optimizer ?? []),
];

/** @param {Fields} settings @param {Fields | undefined} defaults */
const withOptions = (settings, defaults) => ({ options: { ...defaults, ...settings.options } });

/** @type {Record<string, Assumption>} */
const ASSUMPTIONS = {
  options: {
    today: (scene) =>
      Object.fromEntries(optimizersOf(scene).map((name) => [name, optimizerNamed(name)?.options])),
    schema: { type: "object", additionalProperties: omit(FIELDS.options, ["default"]) },
    keep: (scene, then) => ({
      ...withOptions(scene, then[scene.optimizer]),
      balls: scene.balls.map((/** @type {Fields} */ ball) => {
        const { settings } = ball;
        if (!settings?.optimizer && !settings?.options) return ball;
        const defaults = then[settings.optimizer ?? scene.optimizer];
        return { ...ball, settings: { ...settings, ...withOptions(settings, defaults) } };
      }),
    }),
  },
  // The gallery's title and sentence are about its own formula, and may be false of an older one.
  example: {
    today: (scene) => exampleNamed(scene.example)?.formula,
    schema: { type: "string" },
    keep: () => ({ example: null }),
  },
  formula: {
    today: (scene) => exampleNamed(scene.function)?.formula,
    schema: { type: "string" },
    keep: (_, then) => ({ function: then }),
  },
  data: {
    today({ data }) {
      if (data?.generator) return { rows: SAMPLE_SIZE };
      const entry = data?.name && entryOf(data);
      if (!entry) return undefined;
      const { rows, features, label, model, settings } = entry;
      return { rows, features, label, settings: { model, ...settings } };
    },
    schema: { type: "object" },
    keep: (scene, then) => ({
      data: scene.data && { n: then.rows, ...scene.data },
      data_features: scene.data_features ?? then.features ?? null,
      data_label: scene.data_label ?? then.label ?? null,
      data_model: { ...then.settings, ...scene.data_model },
    }),
  },
};

/** @param {Fields} scene */
export const assumedBy = (scene) =>
  Object.fromEntries(Object.entries(ASSUMPTIONS).map(([name, one]) => [name, one.today(scene)]));

/** Writes into a valid `scene` those of its assumptions that no longer hold.
 * @param {Fields} scene @param {Fields} assumed */
export function keepAssumptions(scene, assumed) {
  const patches = Object.entries(ASSUMPTIONS).map(([name, one]) => {
    const then = assumed[name];
    const changed =
      conforms(then, one.schema) && JSON.stringify(then) !== JSON.stringify(one.today(scene));
    return changed ? one.keep(scene, then) : {};
  });
  return Object.assign({}, scene, ...patches);
}
