/** Lends the other panels' controls to the lesson card, so that there is one of each on the page. */

import { controlNamed } from "../controls.js";

/** Each borrowed element, with the marker that keeps its place. @type {[Element, Comment][]} */
let loans = [];

/** Returns what was borrowed before, and moves these into `holder`.
 * @param {HTMLElement} holder @param {string[]} names As lesson files and `named` have them. */
export function borrow(holder, names) {
  if (holder.dataset.controls === names.join()) return;
  holder.dataset.controls = names.join();
  for (const [lent, marker] of loans) marker.replaceWith(lent);
  loans = [...new Set(names)].map((name) => {
    const [lent, marker] = [controlNamed(name), document.createComment(name)];
    lent.replaceWith(marker);
    holder.append(lent);
    return [lent, marker];
  });
}
