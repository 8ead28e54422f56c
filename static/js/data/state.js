/** The scene fields of learning from data. While `data` is set, `function` is built from them. */

import { request } from "../api.js";
import { openFunction } from "../open.js";
import { defineFields, initialValues, scene } from "../scene.js";
import { signal } from "../signal.js";
import * as valid from "../valid.js";

/**
 * @typedef {string | number} Value
 * @typedef {{name: string, kind: string, index?: boolean, values: (Value | null)[]}} Column
 * @typedef {{model: string, standardize: boolean, intercept: boolean, l2: number, degree?: number,
 *   hidden?: number}} Settings
 * @typedef {object} Table Columns, and for a built-in set what it suggests doing with them.
 * @property {Column[]} columns
 * @property {string} [title]
 * @property {string[]} [notes]
 * @property {string[]} [features]
 * @property {string} [label]
 * @property {string} [model]
 * @property {Partial<Settings>} [settings]
 */

export const MODELS = /** @type {Record<string, {title: string, loss: string}>} */ ({
  logistic: { title: "Logistic", loss: "Log loss" },
  hinge: { title: "Hinge (SVM)", loss: "Hinge loss" },
  zero_one: { title: "0/1 loss", loss: "0/1 loss" },
  softmax: { title: "Softmax", loss: "Cross-entropy" },
  network: { title: "Neural network", loss: "Network's loss" },
  least_squares: { title: "Least squares", loss: "Mean squared error" },
});

export const VIEWS = {
  fit: "Fit",
  staircase: "0/1",
  batches: "SGD",
  regret: "Regret",
  held_out: "Held out",
};

const { optional, nullable, list, text, integer } = valid;

const column = valid.shape({
  name: text,
  kind: valid.oneOf("number", "category"),
  index: optional(valid.boolean),
  values: list(nullable((value) => text(value) || Number.isFinite(value))),
});
/** @type {valid.Check} */
const columns = (value) =>
  list(column)(value) &&
  value.length > 1 &&
  value.every((/** @type {Column} */ one) => one.values.length === value[0].values.length);
const drawn = { n: optional(integer(1)), seed: optional(integer(0)) };
const SOURCES = [
  valid.shape({ name: text, ...drawn }),
  valid.shape({ generator: text, ...drawn }),
  valid.shape({ columns, title: optional(text), notes: optional(list(text)) }),
];

const settings = valid.shape({
  model: optional(valid.oneOf(...Object.keys(MODELS))),
  standardize: optional(valid.boolean),
  intercept: optional(valid.boolean),
  l2: optional(valid.number(0)),
  degree: optional(integer(0)),
  hidden: optional(integer(1)),
});

/** @param {unknown} initial @param {valid.Check} check */
const field = (initial, check) => ({
  initial,
  valid: initial === null ? nullable(check) : check,
  perFunction: true,
});

const FIELDS = {
  data: { ...field(null, (value) => SOURCES.some((check) => check(value))), makesFunction: true },
  data_features: field(null, list(text)),
  data_label: field(null, text),
  data_model: field({}, settings),
  data_view: field("fit", valid.oneOf(...Object.keys(VIEWS))),
  data_axes: field(null, (value) => value === "predictions" || list(text, 2)(value)),
  data_exact: field(true, valid.boolean),
  data_regret_shows: field("curve", valid.oneOf("curve", "sample")),
  threshold: field(0.5, valid.number(0, 1)),
  held_out: field(0.3, valid.number(0.01, 0.99)),
  batch_size: { ...field(null, integer(1)), setting: true },
};
defineFields(FIELDS);

export const currentChoices = () =>
  Object.fromEntries(Object.keys(FIELDS).map((name) => [name, scene[name]]));

/** Starts afresh on other data. @param {Record<string, any>} choices */
export function openData(choices) {
  openFunction({ ...initialValues((one) => one.setting), ...choices, function: null });
}

/** Keeps the other choices, but takes a new window, ball and rate. @param {Record<string, any>} choices */
export function reopen(choices) {
  openFunction({ ...currentChoices(), ...choices, function: null });
}

/** The reply of GET /datasets. */
export const shelf = signal(
  /** @type {Record<string, any[]>} */ ({ datasets: [], generators: [] }),
);
export const shelfLoaded = request("datasets").then(shelf.set);

/** The shelf's entry for a built-in set or a generator. @param {any} source */
export const entryOf = (source) =>
  source?.generator
    ? shelf.value.generators.find((one) => one.name === source.generator)
    : shelf.value.datasets.find((one) => one.name === source?.name);
