/** What of a scene may leave this browser. */

import { defaultsOf, mapTables, omit, wholeScene } from "./schema.js";

/** @typedef {import("./schema.js").Values} Values @typedef {{name: string}} Column */

/** The columns that a link holds. Where none were picked, the model may use any.
 * @param {Values} data @param {Values} holder @returns {Column[]} */
function pickedColumns({ columns }, { data_features, data_label }) {
  if (!data_features || data_label == null) return columns;
  const names = [...data_features, data_label];
  return columns.filter((/** @type {Column} */ { name }) => names.includes(name));
}

/** @param {Values} scene */
const withoutPrivate = (scene) => ({ ...wholeScene(scene), ...defaultsOf("private") });

/** The scene as a link or a file holds it: with no column that was not picked. @param {Values} scene */
export const shareable = (scene) =>
  mapTables(withoutPrivate(scene), (data, holder) => {
    const columns = pickedColumns(data, holder);
    // The notes on how the file was read may quote any of its cells.
    return columns.length < data.columns.length ? { ...omit(data, ["notes"]), columns } : data;
  });

/** Each table of which `shareable` holds a part, with the names of those columns. @param {Values} scene */
export function sharedTables(scene) {
  /** @type {{whole: Values, names: string[]}[]} */
  const tables = [];
  mapTables(withoutPrivate(scene), (whole, holder) =>
    tables.push({ whole, names: pickedColumns(whole, holder).map(({ name }) => name) }),
  );
  return tables;
}
