/** The Descend panel's fold of switches for what is drawn. */

import { fold, toggle } from "./controls.js";
import { addSection, insertInOrder } from "./panels.js";

const switches = fold("Show more");
switches.id = "overlays";
addSection("descend", 70, switches).classList.add("folds");

/** @param {string} label @param {string | import("./controls.js").Binding} target @param {number} order */
export function addOverlay(label, target, order) {
  const control = toggle(label, target);
  insertInOrder(/** @type {HTMLElement} */ (switches.lastElementChild), control, order);
  return control;
}
