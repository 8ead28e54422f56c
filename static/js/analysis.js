/** Slow answers about the function, which the picture does not wait for. */

import { follow } from "./api.js";
import { SUBJECT, scene, subject, watch } from "./scene.js";
import { signal } from "./signal.js";

export const AFTER_PICTURE_MS = 60;

/** The window within the bounds, which is what "global" is about; null if nothing is left of it. */
export function allowedWindow() {
  const sides = scene.domain?.map(([low, high], index) => {
    const [least, most] = scene.bounds?.[index] ?? [];
    return [Math.max(low, least ?? low), Math.min(high, most ?? high)];
  });
  return sides?.every(([low, high]) => low < high) ? sides : null;
}

/**
 * A signal that holds the reply of `path`, or `{refusal}`. It is null from the moment that the
 * question changes, so that no claim is ever shown about another function or window.
 * @param {string} path
 * @param {{window: () => number[][] | null, on: import("./scene.js").Dependency[], when: () => unknown}} question
 */
export function analysis(path, { window, on, when }) {
  const about = [...SUBJECT, "domain", "bounds"];
  const answer = signal(/** @type {any} */ (null));
  watch(about, () => answer.set(null));
  follow(
    [...about, ...on],
    async (ask) => {
      if (!when() || !scene.domain || answer.value) return;
      await ask.pause(AFTER_PICTURE_MS);
      const [asked, domain] = [{ ...scene }, window()];
      if (!domain) return answer.set({ refusal: "The bounds leave nothing of this window." });
      const reply = await ask(path, { ...subject(), domain });
      if (about.every((name) => scene[name] === asked[name])) answer.set(reply);
    },
    (refusal) => answer.set({ refusal: refusal.message }),
  );
  return answer;
}
