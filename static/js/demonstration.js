/** A panel opens on a demonstration. Whoever only looks at it finds their own scene again afterwards. */

import { REPLIES } from "./scene/events.js";
import { wholeScene } from "./scene/schema.js";
import { dispatch, scene, subscribe } from "./scene.js";
import { signal } from "./signal.js";

/** The scene that a demonstration stands in for, until the user changes anything. */
export const displaced = signal(/** @type {import("./scene.js").Scene | null} */ (null));

subscribe((_, event) => REPLIES.includes(event) || displaced.set(null));

/** @param {string} name @param {() => void} [demonstrate] */
export function openPanel(name, demonstrate) {
  if (name === scene.panel) return;
  const own = displaced.value;
  if (own)
    dispatch(
      own.function === scene.function ? "undo" : "openScene",
      wholeScene({ ...own, panel: name }),
    );
  else dispatch("choose", { panel: name });
  if (scene.lesson || scene.challenge) return;
  const before = scene;
  demonstrate?.();
  if (scene !== before) displaced.set(before);
}
