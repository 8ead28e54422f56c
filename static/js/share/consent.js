/** Asks before a link takes rows of the user's own file to other people. */

import { button } from "../controls.js";
import { el } from "../dom.js";
import { plural } from "../format.js";
import { sharedTables } from "../scene/sharing.js";
import { scene } from "../scene.js";
import { openDialog } from "./handing.js";
import { ownerOf } from "./own-tables.js";

/** The columns that the user has agreed to share, of each table. @type {Set<string>} */
const agreed = new Set();

/** What a link would hold of the user's files. */
export const confidentialTables = () =>
  sharedTables(scene).filter(({ whole }) => ownerOf(whole)?.confidential);

/** @param {ReturnType<typeof sharedTables>[number]} table */
function describe({ whole, names }) {
  const rest = whole.columns.length - names.length;
  const rows = plural(whole.columns[0].values.length, "row");
  return [
    el(
      "p",
      {},
      `Anyone who gets the link can read all ${rows} of these columns of ${whole.title ?? "your table"}:`,
    ),
    el("p", { class: "shared-columns" }, names.join(", ")),
    rest > 0 && el("p", { class: "hint" }, `It leaves out ${plural(rest, "other column")}.`),
  ];
}

/** @param {ReturnType<typeof sharedTables>[number]} table */
const keyOf = ({ whole, names }) => JSON.stringify([ownerOf(whole)?.id, names]);

export const needsConsent = () => confidentialTables().some((table) => !agreed.has(keyOf(table)));

/** Calls `share` at once, or after the user has agreed. @param {() => unknown} share */
export function withConsent(share) {
  if (!needsConsent()) return share();
  const tables = confidentialTables();
  const keys = tables.map(keyOf);
  const agree = () => {
    for (const key of keys) agreed.add(key);
    dialog.close();
    share();
  };
  const dialog = openDialog(
    "This link would hold your data",
    ...tables.flatMap((table, k) => (keys.indexOf(keys[k]) === k ? describe(table) : [])),
    el(
      "div",
      { class: "buttons" },
      button("Cancel", () => dialog.close(), { autofocus: true }),
      button("Share these columns", agree, { class: "primary" }),
    ),
  );
}
