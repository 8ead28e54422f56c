import { reduce } from "../../static/js/scene/events.js";
import { DEFAULTS } from "../../static/js/scene/schema.js";

const RANDOM = ["noise", "coordinates", "batch_size"];
export const OPTIMIZERS = [
  ...["gd", "momentum", "adam"].map((name) => ({ name, takes: [...RANDOM, "bounds"] })),
  { name: "newton", takes: ["bounds"] },
  { name: "bfgs", takes: [] },
];

/** So that an event which changed its input in place would throw. */
function deepFreeze(value) {
  if (typeof value === "object" && value !== null) Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}

/** The scene after some events, each of which is [name, ...details]. */
export const after = (scene, ...events) =>
  events.reduce((now, event) => reduce(deepFreeze(now), ...event), scene);

export const sceneOf = (values) => after(DEFAULTS, ["openScene", values]);

/** What the server might say of a formula. */
export const reading = (text, variables, parameters = {}) => ({
  ...{ text, latex: text.replaceAll(" ", ""), variables, parameters },
  domain: variables.map(() => [-5, 5]),
  suggestion: { starts: [variables.map(() => 4)] },
});
