/** Keys that work anywhere outside a text box, and the list of them. */

import { recall, remember } from "./preferences.js";
import { signal } from "./signal.js";

/** Speech input and a slipping hand press single keys by accident, so they can be switched off. */
export const singleKeys = signal(recall("single-keys") !== "off");
singleKeys.subscribe((on) => remember("single-keys", on ? null : "off"));

export const GROUPS = /** @type {const} */ (["Presenting", "A lesson", "The run", "The picture"]);

/**
 * @typedef {object} Shortcut
 * @property {(typeof GROUPS)[number]} group
 * @property {string[]} keys As they are listed. With `run`, also as `KeyboardEvent.key` names them.
 * @property {string} does
 * @property {(index: number) => unknown} [run] Gets the key's place in `keys`. Left out if a feature listens itself.
 */

/** @type {Shortcut[]} */
export const shortcuts = [];

/** @param {Shortcut} shortcut */
export const addShortcut = (shortcut) => shortcuts.push(shortcut);

const TAKES_TYPING =
  "input:not([type=range], [type=checkbox], [type=radio]), textarea, select, dialog[open] *";

document.addEventListener("keydown", (event) => {
  // Windows reports AltGr, which some layouts need for plain characters, as Ctrl and Alt.
  const modified = event.metaKey || event.ctrlKey !== event.altKey;
  const typing = event.target instanceof Element && event.target.matches(TAKES_TYPING);
  if (!singleKeys.value || modified || typing || event.defaultPrevented) return;
  for (const { keys, run } of shortcuts) {
    const index = keys.indexOf(event.key.toUpperCase());
    if (index < 0 || !run) continue;
    event.preventDefault();
    run(index);
  }
});
