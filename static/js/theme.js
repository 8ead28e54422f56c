/** The stylesheet's colours, for what is drawn by script. `<html data-theme>` overrides the system's. */

import { signal } from "./signal.js";

const BALL_COLOURS = 6;

/** Changes whenever colours or the size of type may have. */
export const theme = signal(0);

export const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {Map<string, string>} */
const resolved = new Map();
const probe = document.head.appendChild(document.createElement("meta"));

/** "ink" gives the current value of `--ink`; any other CSS colour passes through. @param {string} name */
export function colour(name) {
  if (!/^[a-z][\w-]*$/.test(name)) return name;
  if (!resolved.has(name)) {
    probe.style.color = `var(--${name}, ${name})`;
    resolved.set(name, getComputedStyle(probe).color);
  }
  return /** @type {string} */ (resolved.get(name));
}

/** Red, green and blue, from 0 to 255. @param {string} name */
export const channels = (name) => (colour(name).match(/[\d.]+/g) ?? []).slice(0, 3).map(Number);

/** @param {number} index */
export const ballColour = (index) => `ball-${index % BALL_COLOURS}`;

/** The page's type, with `scale` 1 at a root size of 16 px. */
export function typeface() {
  const { fontFamily, fontSize } = getComputedStyle(document.documentElement);
  return { family: fontFamily, scale: Number.parseFloat(fontSize) / 16 };
}

function refresh() {
  resolved.clear();
  theme.set(theme.value + 1);
}

systemIsDark.addEventListener("change", refresh);
// A canvas does not write its text again by itself when the font arrives.
for (const face of document.fonts) face.loaded.then(refresh, () => {});
new MutationObserver(refresh).observe(document.documentElement, { attributes: true });
