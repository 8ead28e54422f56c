/** A lesson's keys: a clicker's, and Space, which plays the run and never turns the page. */

import { clock } from "../clock.js";
import { toast } from "../share/handing.js";
import { card, focusStep } from "./card.js";
import { back, current, forward, leave, predicting } from "./state.js";

const TAKES_ARROWS = "input, select, textarea, [data-handle], .scroller";
const TAKES_SPACE = "input:not([type=range]), select, textarea, summary, #share-menu *";

/** A button that was clicked keeps the focus, though nobody meant to press it again. */
let focusedByPointer = false;
document.addEventListener("pointerdown", () => (focusedByPointer = true), true);
document.addEventListener("keydown", ({ key }) => {
  if (key === "Tab") focusedByPointer = false;
});

/** @param {Element} target */
function playOrPause(target) {
  // Otherwise some browsers press the button when the key comes up.
  if (target.matches("button")) focusStep();
  if (predicting()) toast("The run waits for a prediction. Choose an answer, or press Reveal.");
  else if (clock.playing.value) clock.pause();
  else clock.play();
}

/** @param {string} key @param {Element} target @returns {(() => void) | false | undefined} */
function actionOf(key, target) {
  const arrows = !target.closest(TAKES_ARROWS);
  const spaceTaken = target.closest(focusedByPointer ? TAKES_SPACE : `${TAKES_SPACE}, button`);
  return {
    ...{ PageDown: forward, PageUp: back },
    ...{ ArrowRight: arrows && forward, ArrowLeft: arrows && back },
    Enter: target === card.querySelector("h2") && (() => forward(leave)),
    " ": !card.hidden && !spaceTaken && (() => playOrPause(target)),
  }[key];
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const { key, target, altKey, ctrlKey, metaKey, shiftKey, defaultPrevented } = event;
  if (defaultPrevented || altKey || ctrlKey || metaKey || shiftKey) return;
  if (!(target instanceof Element) || target.closest("dialog")) return;
  const action = (current() || key === " ") && actionOf(key, target);
  if (!action) return;
  event.preventDefault();
  // A key that is held down would run through the answers.
  if (!event.repeat) action();
}
