/** Between the live scene and a saved one. */

import { warning } from "../api.js";
import { shelfLoaded } from "../data/state.js";
import { DEFAULTS, hasFunction, sift } from "../scene/schema.js";
import { shareable } from "../scene/sharing.js";
import { dispatch, scene } from "../scene.js";
import { assumedBy, keepAssumptions } from "./assumptions.js";
import { readFile, Unreadable } from "./format.js";
import { toast } from "./handing.js";
import { tablesIn } from "./local-address.js";
import { adopt } from "./own-tables.js";

const MOST_NAMED = 5;
const NAME_CHARACTERS = 30;

/** @returns {import("./format.js").Saved} */
export function save() {
  const shared = shareable(scene);
  return { scene: shared, assumed: assumedBy(shared) };
}

/** @param {string} kind @param {string[]} names */
function leftOut(kind, names) {
  const named = names.slice(0, MOST_NAMED).map((name) => name.slice(0, NAME_CHARACTERS));
  const listed = named.join(", ") + (names.length > MOST_NAMED ? ", …" : "");
  return `Part of this ${kind} could not be used (${listed}), so the numbers may differ from its author's.`;
}

/**
 * Replaces the scene by one from outside, or leaves it alone and says why.
 * @param {"link" | "file"} kind
 * @param {Promise<import("./format.js").Saved>} reading
 * @returns {Promise<boolean>} Whether it opened.
 */
export async function openSaved(kind, reading) {
  try {
    const [saved] = await Promise.all([reading, shelfLoaded]);
    const given = sift(saved.scene);
    const meant = sift(keepAssumptions({ ...DEFAULTS, ...given.kept }, saved.assumed));
    if (!hasFunction(meant.kept))
      throw new Unreadable("holds no function or data that can be used");
    const lost = [...given.rejected, ...meant.rejected];
    if (kind === "file") for (const data of tablesIn(meant.kept)) adopt(data, true);
    dispatch("openScene", meant.kept);
    warning.set(lost.length ? leftOut(kind, lost) : "");
    return true;
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    warning.set(`This ${kind} ${error.message}, so it was not opened.`);
    return false;
  }
}

/** @param {File} file */
export async function openSceneFile(file) {
  if (await openSaved("file", readFile(file))) toast(`Opened ${file.name}.`);
}
