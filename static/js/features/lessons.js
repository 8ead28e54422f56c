/** The Lessons panel: the list, the card wherever there is room for it, and the clicker's keys. */

import { request } from "../api.js";
import { button, showWhen } from "../controls.js";
import { byId, el, fill } from "../dom.js";
import { borrow } from "../lessons/borrowed.js";
import { card, controlsHolder } from "../lessons/card.js";
import { judgement } from "../lessons/challenge.js";
import { challengeMaker, controlsFor } from "../lessons/challenge-card.js";
import { back, current, forward, opening, PLACE, predicting } from "../lessons/state.js";
import { addPanel, addSection } from "../panels.js";
import { dispatch, render, scene, watch } from "../scene.js";
import { signal } from "../signal.js";
import { startHooks } from "../start.js";

/** @typedef {{name: string, title: string, summary: string, group: string}} Summary */

const OPEN = [...PLACE, "challenge"];
const isOpen = () => Boolean(current() || scene.challenge);

addPanel({ name: "lessons", title: "Lessons", order: 50 });

/** @param {Summary} lesson */
function entry({ name, title, summary }) {
  const attributes = { type: "button", "data-lesson": name, onclick: () => opening.set(name) };
  const element = el("button", attributes, el("b", {}, title), el("small", {}, summary));
  render([opening], () => element.setAttribute("aria-busy", String(opening.value === name)));
  return el("li", {}, element);
}

const list = el("div", { id: "lesson-list" });
startHooks.push(async () => {
  /** @type {{lessons: Summary[]}} */
  const { lessons } = await request("lessons");
  const groups = [...new Set(lessons.map(({ group }) => group))].flatMap((group) => [
    el("h2", {}, group),
    el("ol", {}, ...lessons.filter((one) => one.group === group).map(entry)),
  ]);
  fill(list, ...groups);
});
showWhen(OPEN, () => !isOpen(), addSection("lessons", 10, challengeMaker));
showWhen(OPEN, () => !isOpen(), addSection("lessons", 20, list));

const sideShown = signal(true);
const side = byId("side");
new ResizeObserver(() => requestAnimationFrame(() => sideShown.set(side.offsetWidth > 0))).observe(
  side,
);

const cardShown = () => isOpen() && (scene.panel === "lessons" || !sideShown.value);

function placeCard() {
  const home = byId(sideShown.value ? "panel-lessons" : "pictures");
  if (card.parentElement !== home) home.append(card);
  // The focus would be lost with the list or the card that is hidden.
  const [wasHidden, focused] = [card.hidden, document.activeElement];
  card.hidden = !cardShown();
  if (wasHidden && !card.hidden && list.contains(focused)) card.querySelector("h2")?.focus();
  if (!isOpen() && card.contains(focused)) byId("tab-lessons").focus();
  const wanted = [...(current()?.step.controls ?? []), ...controlsFor(scene.challenge?.free ?? [])];
  borrow(controlsHolder, cardShown() && !predicting() ? wanted : []);
}
// After the update's other listeners, one of which moves the optimizer's controls between panels.
watch([...OPEN, "panel", sideShown], () => queueMicrotask(placeCard));
placeCard();

const resume = button("", () => dispatch("choose", { panel: "lessons" }), { id: "lesson-resume" });
byId("panels").before(resume);
render([...OPEN, "panel", judgement], () => {
  const now = current();
  resume.hidden = !isOpen() || scene.panel === "lessons";
  const place = now ? `${now.lesson.title}, step ${now.index + 1}` : "the challenge";
  fill(resume, el("b", {}, `Back to ${place}`), scene.challenge && judgement.value?.sentence);
});

document.addEventListener("keydown", (event) => {
  const { key, target, altKey, ctrlKey, metaKey, shiftKey, defaultPrevented } = event;
  if (!current() || defaultPrevented || altKey || ctrlKey || metaKey || shiftKey) return;
  if (!(target instanceof Element) || target.closest("dialog")) return;
  const arrowsTaken = target.closest("input, select, textarea, [data-handle], .scroller");
  const arrows = arrowsTaken ? {} : { ArrowRight: forward, ArrowLeft: back };
  /** @type {Record<string, (() => void) | undefined>} */
  const moves = { PageDown: forward, PageUp: back, ...arrows };
  if (!moves[key]) return;
  event.preventDefault();
  moves[key]();
});
