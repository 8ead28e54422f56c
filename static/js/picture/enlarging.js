/** Any picture can have the page to itself. That is the reader's choice, so no link holds it. */

import { iconButton } from "../controls.js";
import { fill, icon } from "../dom.js";
import { render } from "../scene.js";
import { signal } from "../signal.js";

const GROW_ICON = "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6";
const SHRINK_ICON = "M20 10h-6V4M14 10l6-6M4 14h6v6M10 14l-6 6";

export const enlarged = signal(/** @type {HTMLElement | null} */ (null));

enlarged.subscribe((picture) => {
  document.body.classList.toggle("one-picture", Boolean(picture));
  for (const place of document.querySelectorAll("#stage, #companions, #companions > *")) {
    place.classList.toggle("holds-enlarged", place.contains(picture));
  }
});

/** @param {HTMLElement} picture @param {string} description */
export function enlargeButton(picture, description) {
  const button = iconButton("", "", () =>
    enlarged.set(enlarged.value === picture ? null : picture),
  );
  render([enlarged], () => {
    const alone = enlarged.value === picture;
    picture.classList.toggle("enlarged", alone);
    button.title = alone ? "Back to the whole page" : "Enlarge";
    button.setAttribute("aria-label", alone ? button.title : `Enlarge: ${description}`);
    fill(button, icon(alone ? SHRINK_ICON : GROW_ICON));
  });
  // A picture that the scene takes away must not leave the page empty.
  new ResizeObserver(() => {
    if (enlarged.value === picture && !picture.clientWidth)
      requestAnimationFrame(() => enlarged.set(null));
  }).observe(picture);
  return button;
}

// Before anything else hears the key, so that Escape undoes one thing at a time.
document.addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Escape" || !enlarged.value || document.querySelector("dialog[open]")) return;
    event.stopPropagation();
    enlarged.set(null);
  },
  { capture: true },
);
