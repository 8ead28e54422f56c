/** How a student's iterates enter the scene, and the question that the server is asked of them. */

import { complaint, Refusal, request } from "../api.js";
import { requestFor, runSettings, selectedRun } from "../runs.js";
import { isChosen } from "../scene/opening.js";
import { ownsSetting } from "../scene/requests.js";
import { omit } from "../scene/schema.js";
import { dispatch, scene } from "../scene.js";
import { signal } from "../signal.js";

// They are saved in the page's address.
const MOST_BYTES = 500_000;
const PRINTOUT = /^\s*(\[|\(|array|tensor|step|iter|epoch)/i;

/** Whether the box for iterates is open, so that a dropped file is meant for it. */
export const expecting = signal(false);
/** Whether the iterates are new, so that the window may still move to show them. */
export const fresh = signal(false);

/** Whether the learning rate is the user's own, and not one that the page filled in. */
export const rateIsChosen = () =>
  ownsSetting(scene.balls[scene.selected], "learning_rate") || isChosen(scene, "learning_rate");

/** The selected ball's settings. The run starts at the student's own first point.
 * @param {string} points @returns {Record<string, any>} */
export function checkRequest(points) {
  const settings = omit(requestFor(scene.selected) ?? runSettings(), ["start"]);
  const learning_rate = settings.learning_rate ?? selectedRun()?.reply.settings?.learning_rate;
  return { ...settings, learning_rate, points };
}

/** @param {Blob} source */
export async function takeIterates(source) {
  if (source.size > MOST_BYTES) {
    const message = `The page takes ${MOST_BYTES / 1000} kB of iterates. Give the first steps only.`;
    return complaint.set({ message });
  }
  const text = await source.text();
  fresh.set(true);
  dispatch("choose", { iterates: text.trim() || null });
}

/** Takes a dropped file, unless it may be a table of data or a scene. @param {File} file */
export async function takeIfIterates(file) {
  if (scene.panel !== "descend") return false;
  // A folder has no text, and the dialog for data says so.
  const opening = file.slice(0, MOST_BYTES);
  const text = await opening.text().catch(() => "");
  if (!text || text.includes("\0") || /^\s*\{/.test(text)) return false;
  const taken = expecting.value || (file.size <= MOST_BYTES && (await isRun(text)));
  if (taken) await takeIterates(file);
  return taken;
}

/** @param {string} text */
async function isRun(text) {
  try {
    const reply = await request("check", checkRequest(text));
    return PRINTOUT.test(text) || reply.agrees || reply.explanations.length > 0;
  } catch (error) {
    if (error instanceof Refusal) return /^\s*\[/.test(text);
    throw error;
  }
}
