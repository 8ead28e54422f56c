/** Typeset maths that goes on to another line, which browsers do not do by themselves. */

import { fill, math } from "./dom.js";

const BREAKS = ["+", "−", "="];
const SMALLEST = 0.62;

/** @param {Element} node */
const isBreak = (node) => node.localName === "mo" && BREAKS.includes(node.textContent ?? "");

/** The terms and signs of a sum or an equation, outside any brackets. @param {Element} node @returns {Element[]} */
function partsOf(node) {
  const children = [...node.children];
  const [first] = children;
  const open = first?.localName !== "mo" || isBreak(first);
  const chain = children.length === 1 || (open && children.some(isBreak));
  return ["math", "mrow"].includes(node.localName) && chain ? children.flatMap(partsOf) : [node];
}

/** As `math`, with a `<math>` for each term. @param {string} mathml */
export function longMath(mathml) {
  const holder = math(mathml);
  const whole = /** @type {Element} */ (holder.firstElementChild);
  const parts = partsOf(whole);
  /** @type {Element[]} */
  const terms = [];
  parts.forEach((part, index) => {
    const between = index > 0 && isBreak(part) && !isBreak(parts[index - 1]);
    if (between) part.setAttribute("form", "infix");
    if (between || !index) terms.push(/** @type {Element} */ (whole.cloneNode()));
    terms[terms.length - 1].append(part);
  });
  fill(holder, ...terms);
  holder.classList.add("long-math");
  return holder;
}

/** Sets a formula smaller if one of its terms is wider than a line. @param {HTMLElement} holder Of `longMath`. */
export function shrinkToFit(holder) {
  holder.style.fontSize = "";
  const widest = Math.max(...[...holder.children].map((term) => term.scrollWidth));
  const share = (0.98 * Number(holder.parentElement?.clientWidth)) / widest;
  const size = Number.parseFloat(getComputedStyle(holder).fontSize);
  if (share < 1) holder.style.fontSize = `${size * Math.max(share, SMALLEST)}px`;
}
