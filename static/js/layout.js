/** Tells the stylesheets how the page is laid out: whether it is narrow, and what is beside the stage. */

import { byId } from "./dom.js";

const root = document.documentElement;
const [main, companions] = [
  /** @type {HTMLElement} */ (byId("stage").closest("main")),
  byId("companions"),
];

// A frame in another page is often narrow but never tall, and nor is a phone on its side.
const narrow = matchMedia("(max-width: 639px), (max-width: 900px) and (orientation: portrait)");
const markWidth = () => root.toggleAttribute("data-narrow", narrow.matches);
narrow.addEventListener("change", markWidth);
markWidth();

/** Such a figure is the picture as much as the landscape is. */
const EQUAL = ".data-figure, #sweep-figure, #odds-figure";

/** On a phone, one figure may stay in view under the stage. In a lesson, the step has asked for it. */
function markCompanions() {
  const shown = [...companions.querySelectorAll(":scope > :not([hidden])")];
  const equal = shown.some((figure) => figure.matches(EQUAL));
  main.dataset.beside = equal ? "picture" : shown.length ? "figures" : "nothing";
  const inLesson = document.querySelector("#lesson-card:not([hidden])");
  const pinned = shown.find(
    (figure) => figure.querySelector(".picture") && (inLesson || figure.matches(EQUAL)),
  );
  for (const figure of companions.children) figure.classList.toggle("pinned", figure === pinned);
}

const observer = new MutationObserver(markCompanions);
for (const place of [companions, byId("panels")]) {
  observer.observe(place, { subtree: true, attributeFilter: ["hidden"] });
}

/** The stage's width over its height. */
export const stageShape = () => byId("stage").clientWidth / byId("stage").clientHeight || 1;
