/** An address that names a table in this browser's store, and holds none of its rows. */

import { mapTables, wholeScene } from "../scene/schema.js";
import { assumedBy } from "./assumptions.js";
import { readFragment, Unreadable, writeFragment } from "./format.js";
import { ownerOf, recallTable } from "./own-tables.js";

/** @typedef {import("../scene/schema.js").Values} Values */

export const LOCAL = "local.";

/** @param {Values} scene */
export function tablesIn(scene) {
  /** @type {Values[]} */
  const found = [];
  mapTables(scene, (data) => found.push(data));
  return found;
}

/** @param {Values} scene */
export async function writeLocal(scene) {
  const named = mapTables(wholeScene(scene), (data) =>
    ownerOf(data) ? { stored: ownerOf(data)?.id } : data,
  );
  const fragment = await writeFragment({ scene: named, assumed: assumedBy(scene) });
  return fragment && LOCAL + fragment;
}

/** @param {string} fragment @returns {Promise<import("./format.js").Saved>} */
export async function readLocal(fragment) {
  const { scene, assumed } = await readFragment(fragment.slice(LOCAL.length));
  const tables = new Map();
  for (const { stored } of tablesIn(scene)) {
    if (typeof stored === "string") tables.set(stored, await recallTable(stored));
  }
  if (scene.data?.stored && !tables.get(scene.data.stored)) {
    throw new Unreadable(
      "names a table that is not in this browser (Share → Copy link makes one that holds the data)",
    );
  }
  // A table that was only set aside is not needed for what is on show.
  const aside = scene.before_regret?.data?.stored;
  const before_regret = aside && !tables.get(aside) ? null : scene.before_regret;
  return {
    scene: mapTables({ ...scene, before_regret }, (data) => tables.get(data.stored) ?? data),
    assumed,
  };
}
