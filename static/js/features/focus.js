/** When a control in the side panel goes away under the keyboard, the nearest button takes over. */

import { byId, isShown } from "../dom.js";
import { oncePerFrame } from "../signal.js";

const panels = byId("panels");

/** The focused control and then its ancestors in its panel, which a removed one forgets.
 * @type {Element[]} */
let lineage = [];

/** @param {Element} element */
const usable = (element) => isShown(element) && !element.matches(":disabled");

function passFocusOn() {
  const [control, ...ancestors] = lineage;
  if (!control || usable(control)) return;
  lineage = [];
  const buttons = [...ancestors, byId("tabs")].flatMap((ancestor) => [
    ...ancestor.querySelectorAll("button"),
  ]);
  buttons.find((button) => button.tabIndex === 0 && usable(button))?.focus();
}

document.addEventListener("pointerdown", () => (lineage = []));
document.addEventListener("focusin", (event) => {
  const path = /** @type {Element[]} */ (event.composedPath());
  const byKeyboard = path.includes(panels) && path[0].matches("button:focus-visible");
  lineage = byKeyboard ? path.slice(0, path.indexOf(panels)) : [];
});

new MutationObserver(oncePerFrame(passFocusOn)).observe(panels, {
  subtree: true,
  childList: true,
  attributeFilter: ["hidden", "disabled"],
});
