/** What of a scene may leave this browser. */

import { defaultsOf, omit, wholeScene } from "./schema.js";

/** @typedef {import("./schema.js").Values} Values @typedef {{name: string}} Column */

/** @param {Values} values @returns {Values} */
function withPickedColumns(values) {
  const { data, data_features, data_label } = values;
  if (!data?.columns || !data_features || data_label == null) return values;
  /** @type {Column[]} */
  const all = data.columns;
  const columns = all.filter(({ name }) => name === data_label || data_features.includes(name));
  if (columns.length === all.length) return values;
  // The notes on how the file was read may quote any of its cells.
  return { ...values, data: { ...omit(data, ["notes"]), columns } };
}

/** The scene as a link or a file holds it: with no column that was not picked.
 * @param {Values} scene @returns {Values} */
export function shareable(scene) {
  const { challenge } = scene;
  return {
    ...withPickedColumns(wholeScene(scene)),
    ...defaultsOf("private"),
    challenge: challenge && { ...challenge, given: withPickedColumns(challenge.given) },
  };
}
