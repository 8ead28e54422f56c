/** The Descend panel's switches for what is drawn. */

import { toggle } from "./controls.js";
import { el } from "./dom.js";
import { addSection, insertInOrder } from "./panels.js";
import { subscribe } from "./scene.js";

const switches = el("div", { id: "overlays", class: "pills", role: "group", "aria-label": "Show" });
addSection("descend", 70, switches);

/**
 * @param {string} label
 * @param {string | import("./controls.js").Binding} target
 * @param {number} order
 * @param {() => string} [displacedBy] Names the view that takes this one's place, while one does.
 */
export function addOverlay(label, target, order, displacedBy) {
  const control = toggle(label, target);
  const note = el("p", { class: "hint displaced" });
  const showNote = () => {
    const other = control.querySelector("input")?.checked && displacedBy?.();
    note.hidden = !other;
    note.textContent = other ? `Hidden while ${other} is on.` : "";
  };
  showNote();
  subscribe(showNote);
  const element = el("div", { class: "contents" }, control, note);
  insertInOrder(switches, element, order);
  return element;
}
