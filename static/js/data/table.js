/** From a table's columns to a model's examples. */

import { Refusal } from "../api.js";
import { formatCount, plural } from "../format.js";

/**
 * @typedef {import("./state.js").Column} Column
 * @typedef {import("./state.js").Value} Value
 * @typedef {{name: string, column: Column, level?: Value}} Input One number that the model reads.
 */

/** A category with more values than this is a name or a date, and no use to learn from. */
const MOST_LEVELS = 50;
const LABEL_NAMES = /^(y|label|class|target|outcome)$/i;

/** @param {(Value | null)[]} values @returns {Value[]} */
export const levelsOf = (values) => [...new Set(values)].filter((value) => value !== null);

/** @param {Column} column */
export const usable = ({ kind, values }) =>
  kind === "number" || levelsOf(values).length <= MOST_LEVELS;

/** The label is the column named so, else a class at either end, else the last. @param {Column[]} columns */
export function guessLabel(columns) {
  const candidates = columns.filter((column) => !column.index && usable(column));
  const [first, last] = [candidates[0], candidates.at(-1)];
  const named = candidates.find(({ name }) => LABEL_NAMES.test(name));
  if (named || !last) return (named ?? columns[0]).name;
  const isClass = last.kind === "category" || levelsOf(last.values).length === 2;
  return (!isClass && first.kind === "category" ? first : last).name;
}

/** The numbers, or failing those the categories. @param {Column[]} columns @param {string} label */
export function guessFeatures(columns, label) {
  const others = columns.filter((one) => one.name !== label && !one.index && usable(one));
  const numbers = others.filter(({ kind }) => kind === "number");
  return (numbers.length ? numbers : others).map(({ name }) => name);
}

/** The models that can learn these labels, the most natural first. @param {Value[]} labels */
export function modelsFor(labels) {
  const count = levelsOf(labels).length;
  const regression = typeof labels[0] === "number" ? ["least_squares"] : [];
  if (count <= 2) return ["logistic", "hinge", "zero_one", "network", ...regression];
  return [...regression, ...(count <= MOST_LEVELS ? ["softmax", "network"] : [])];
}

/** The rows with a value in each of `picked`, and a sentence that counts the rest. @param {Column[]} picked */
export function completeRows(picked) {
  const all = [...picked[0].values.keys()];
  const gappy = picked.filter(({ values }) => values.includes(null));
  const rows = all.filter((row) => gappy.every(({ values }) => values[row] !== null));
  const names = gappy.slice(0, 3).map(({ name }) => name);
  const where = names.join(", ") + (gappy.length > 3 ? ` or ${gappy.length - 3} more` : "");
  const count = `${formatCount(all.length - rows.length)} of ${plural(all.length, "row")}`;
  return { rows, dropped: gappy.length ? `Dropped ${count}, for an empty cell in ${where}.` : "" };
}

/** A category becomes a 0/1 input for each value but the first, which the intercept stands for.
 * @param {Column} column @param {number[]} rows @param {boolean} intercept @returns {Input[]} */
function inputsOf(column, rows, intercept) {
  if (column.kind === "number") return [{ name: column.name, column }];
  const levels = levelsOf(rows.map((row) => column.values[row])).sort();
  return levels
    .slice(intercept && levels.length > 1 ? 1 : 0)
    .map((level) => ({ name: `${column.name} = ${level}`, column, level }));
}

/** @param {Column[]} columns @param {string[]} names @param {string} label @param {boolean} intercept */
export function gather(columns, names, label, intercept) {
  const picked = [label, ...names].map((name) => {
    const column = columns.find((one) => one.name === name);
    if (!column) throw new Refusal({ msg: `The data has no column named “${name}”.` });
    if (!usable(column)) throw new Refusal({ msg: `“${name}” has too many different values.` });
    return column;
  });
  const { rows, dropped } = completeRows(picked);
  if (!rows.length) throw new Refusal({ msg: `${dropped} Pick other columns.` });
  const inputs = picked.slice(1).flatMap((column) => inputsOf(column, rows, intercept));
  const features = rows.map((row) =>
    inputs.map(({ column, level }) =>
      Number(level === undefined ? column.values[row] : column.values[row] === level),
    ),
  );
  const labels = rows.map((row) => /** @type {Value} */ (picked[0].values[row]));
  return { inputs, rows, dropped, features, labels };
}
