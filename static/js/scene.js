/** The scene: everything the user chose, as plain JSON. Views draw from it and nothing else. */

import * as valid from "./valid.js";

/**
 * @typedef {object} Field
 * @property {unknown} initial
 * @property {valid.Check} valid
 * @property {boolean} [perFunction] Returns to `initial` when another function is opened.
 * @property {boolean} [makesFunction] While it is not null, its owner derives `function` from it.
 * @property {boolean} [setting] Sent under this name with every run, unless null.
 *
 * @typedef {{start: number[], settings?: Record<string, any>, name?: string}} Ball
 * @typedef {object} CoreScene
 * @property {string | Record<string, any> | null} function
 * @property {Record<string, number>} parameters
 * @property {number[][] | null} domain
 * @property {Ball[]} balls
 * @property {number} selected
 * @typedef {CoreScene & Record<string, any>} Scene
 */

/** @type {Map<string, Field>} */
export const fields = new Map();

/** Read it freely. Change it only through `update`, and never change a value in place. */
export const scene = /** @type {Scene} */ ({});

/** @type {Set<(changed: string[]) => void>} */
const listeners = new Set();

/** @param {Record<string, Field>} table */
export function defineFields(table) {
  for (const [name, field] of Object.entries(table)) {
    if (fields.has(name)) throw new Error(`The scene already has a field "${name}".`);
    fields.set(name, field);
    scene[name] = field.initial;
  }
}

/** @param {Partial<Scene>} patch */
export function update(patch) {
  const unknown = Object.keys(patch).find((name) => !fields.has(name));
  if (unknown) throw new Error(`The scene has no field "${unknown}".`);
  const changed = Object.keys(patch).filter((name) => !Object.is(scene[name], patch[name]));
  Object.assign(scene, patch);
  if (changed.length) for (const listener of listeners) listener(changed);
}

/** Hears every update. @param {(changed: string[]) => void} listener */
export function subscribe(listener) {
  listeners.add(listener);
}

/** @typedef {string | import("./signal.js").Source} Dependency A field's name, or a signal. */

/** Calls `listener` when any of these changes. @param {Dependency[]} dependencies @param {() => void} listener */
export function watch(dependencies, listener) {
  subscribe((changed) => changed.some((name) => dependencies.includes(name)) && listener());
  for (const source of dependencies) if (typeof source !== "string") source.subscribe(listener);
}

/** As `watch`, and once now. @param {Dependency[]} dependencies @param {() => void} draw */
export function render(dependencies, draw) {
  watch(dependencies, draw);
  draw();
}

/** The initial values of the fields that `wanted` picks. @param {(field: Field) => unknown} wanted */
export function initialValues(wanted = () => true) {
  const picked = [...fields].filter(([, field]) => wanted(field));
  return Object.fromEntries(picked.map(([name, field]) => [name, field.initial]));
}

/** @param {Record<string, any>} values */
const functionIsDerived = (values) =>
  [...fields].some(([name, field]) => field.makesFunction && values[name] != null);

/** @param {Record<string, any>} values */
export const hasFunction = (values) => values.function != null || functionIsDerived(values);

/** Every field, but for a function that is derived from the others.
 * @param {Record<string, any>} values @returns {Record<string, any>} */
export const wholeScene = (values = scene) => ({
  ...values,
  ...(functionIsDerived(values) && { function: null }),
});

/** Splits untrusted values into those that a scene can hold and the names of the rest.
 * @param {Record<string, unknown>} values */
export function sift(values) {
  const entries = Object.entries(values);
  const fits = (/** @type {[string, unknown]} */ [name, value]) => fields.get(name)?.valid(value);
  const rejected = entries.filter((entry) => !fits(entry)).map(([name]) => name);
  return { kept: Object.fromEntries(entries.filter(fits)), rejected };
}

/** The fields that name the function, for any request about it. */
export function subject() {
  const { parameters } = scene;
  return { function: scene.function, ...(Object.keys(parameters).length ? { parameters } : {}) };
}

/** The dependencies of `subject()`. */
export const SUBJECT = ["function", "parameters"];

defineFields({
  function: {
    initial: null,
    valid: valid.nullable((value) => valid.text(value) || valid.object(value)),
  },
  parameters: { initial: {}, valid: valid.record(valid.number()), perFunction: true },
  // Null asks the server to frame the function; its choice is then written here.
  domain: { initial: null, valid: valid.nullable(valid.domain), perFunction: true },
});
