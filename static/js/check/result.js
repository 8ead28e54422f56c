/** The server's verdict on the iterates in the scene. */

import { follow, Refusal } from "../api.js";
import { view } from "../landscape.js";
import { runs, selectedRun } from "../runs.js";
import { SETTINGS } from "../scene/requests.js";
import { omit } from "../scene/schema.js";
import { derived, dispatch, SUBJECT, scene } from "../scene.js";
import { signal } from "../signal.js";
import { checkRequest, fresh, rateIsChosen } from "./intake.js";

const MARGIN = 0.1;

/** A reply of POST /check, or only the `message` of a refusal. */
export const verdict = signal(/** @type {Record<string, any> | null} */ (null));

const usedRate = derived([runs, "selected"], () => selectedRun()?.reply.settings?.learning_rate);

/** Widens the window to take in a point. @param {number[]} point */
function bringIntoView(point) {
  if (!scene.domain || !view.value?.shown) return;
  const domain = scene.domain.map(([low, high], axis) => {
    const [x, margin] = [point[axis], MARGIN * (high - low)];
    return [x < low ? x - margin : low, x > high ? x + margin : high];
  });
  if (String(domain) !== String(scene.domain)) dispatch("choose", { domain });
}

/** @param {import("../api.js").Ask} ask @param {Record<string, any>} question */
async function withoutBlame(ask, question) {
  try {
    return await ask("check", omit(question, ["learning_rate"]));
  } catch (error) {
    if (error instanceof Refusal) return { message: error.message, agrees: null, row: null };
    throw error;
  }
}

follow(
  ["iterates", ...SUBJECT, ...SETTINGS, "balls", "selected", "suggested", usedRate],
  async (ask) => {
    const { iterates } = scene;
    if (!iterates) return verdict.set(null);
    const [question, chosen] = [checkRequest(iterates), rateIsChosen()];
    const reply = await ask("check", question);
    // Nobody is wrong for not using a rate that the page filled in.
    const fair =
      chosen || reply.agrees ? reply : { ...reply, ...(await withoutBlame(ask, question)) };
    if (scene.iterates !== iterates) return;
    verdict.set(fair);
    if (fresh.value) bringIntoView(reply.points[0]);
    fresh.set(false);
  },
  ({ message }) => verdict.set({ message, refused: true }),
);
