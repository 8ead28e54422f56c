/** The tables that the user brought or edited. They outlast other data sets and a reload. */

import { warning } from "../api.js";
import { fieldsWith, omit, pick } from "../scene/schema.js";
import { scene, subscribe } from "../scene.js";
import { signal } from "../signal.js";
import { erase, eraseOld, fetchStored, store } from "./table-store.js";

/**
 * @typedef {import("../scene/schema.js").Values} Values
 * @typedef {object} OwnTable
 * @property {string} id
 * @property {boolean} confidential It came from a file, so it enters a link only with consent.
 * @property {Values} choices Its `data`, and the rest of the scene's set-up when it was last on show.
 */

const LIST = "descent-lab-tables";
// A rate means nothing without its optimizer.
const CHOICES = [...fieldsWith("per_function"), "optimizer", "options"];
const NOT_KEPT =
  "This browser will not store your table, so a reload would lose it. Share → Save to a file keeps it.";

export const ownTables = signal(/** @type {OwnTable[]} */ ([]));
/** Every edited version of a table leads to the same one. @type {WeakMap<object, OwnTable>} */
const owners = new WeakMap();
/** The version of each that is in the store. @type {Map<string, object>} */
const stored = new Map();

/** @param {any} data @returns {OwnTable | undefined} */
export const ownerOf = (data) => (data ? owners.get(data) : undefined);

/** @param {Values} data @param {boolean} confidential */
export function adopt(data, confidential) {
  // A link's table comes again with each reload.
  const again = (/** @type {OwnTable} */ one) =>
    !confidential && !one.confidential && JSON.stringify(one.choices.data) === JSON.stringify(data);
  const id = Math.random().toString(36).slice(2);
  owners.set(data, ownTables.value.find(again) ?? { id, confidential, choices: { data } });
}

/** @param {OwnTable} table */
function list(table) {
  if (!ownTables.value.includes(table)) ownTables.set([...ownTables.value, table]);
}

let last = scene.data;
subscribe((_, event) => {
  const [before, { data }] = [ownerOf(last), scene];
  last = data;
  if (!data?.columns) return;
  if (!owners.has(data) && event === "editData" && before) owners.set(data, before);
  if (!owners.has(data)) adopt(data, event === "uploadTable");
  const table = /** @type {OwnTable} */ (owners.get(data));
  table.choices = pick(scene, CHOICES);
  list(table);
});

/** The list belongs to this tab, so that the next lecturer's starts empty. @returns {Storage | undefined} */
function tabStorage() {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}

/** Stores whatever has changed. */
export async function storeTables() {
  const tables = ownTables.value;
  try {
    const entries = tables.map(({ id, choices }) => [id, omit(choices, ["data"])]);
    tabStorage()?.setItem(LIST, JSON.stringify(entries));
    for (const { id, confidential, choices } of tables) {
      if (stored.get(id) === choices.data) continue;
      stored.set(id, choices.data);
      await store(id, { confidential, data: choices.data });
    }
  } catch {
    warning.set(NOT_KEPT);
  }
}

/** @param {string} id @param {Values} [choices] @returns {Promise<Values | undefined>} The table's `data`. */
export async function recallTable(id, choices) {
  const known = ownTables.value.find((one) => one.id === id);
  const record = known?.choices ?? (await fetchStored(id));
  if (known || !record) return record?.data;
  const table = {
    id,
    confidential: record.confidential,
    choices: { ...choices, data: record.data },
  };
  owners.set(record.data, table);
  list(table);
  return record.data;
}

export async function recallTables() {
  eraseOld();
  const entries = JSON.parse(tabStorage()?.getItem(LIST) ?? "[]");
  for (const [id, choices] of entries) await recallTable(id, choices);
}

/** @param {OwnTable} table */
export function forgetTable(table) {
  ownTables.set(ownTables.value.filter((one) => one !== table));
  stored.delete(table.id);
  erase(table.id);
}
