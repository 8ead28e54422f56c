/** The card that shows one step of a lesson, or a challenge on its own. */

import { button, iconButton, showWhen } from "../controls.js";
import { announce, el, fill, math } from "../dom.js";
import { replayWhenReady } from "../runs.js";
import { dispatch, render, scene } from "../scene.js";
import { copy } from "../share/handing.js";
import { withLink } from "../share/links.js";
import { startAgain } from "./challenge.js";
import { challengeBox } from "./challenge-card.js";
import { back, current, forward, goTo, leave, NO_CHOICE, PLACE, predicting } from "./state.js";

const RESTART_ICON = "M4 5v5h5M4.6 10a8 8 0 1 1-.3 3.5";

/** @param {import("./state.js").Prose[number]} spans */
function inline(spans) {
  // The full stop after a formula must not start a line of its own.
  const stopAfter = (/** @type {number} */ k) =>
    (spans[k]?.mathml && spans[k + 1]?.text?.match(/^[.,:;?]/)?.[0]) || "";
  return spans.map(({ text, strong, mathml }, k) => {
    if (mathml) return el("span", { class: "unbroken" }, math(mathml), stopAfter(k));
    return text?.slice(stopAfter(k - 1).length) ?? el("b", {}, strong);
  });
}

/** @param {import("./state.js").Prose} prose */
const paragraphs = (prose) => prose.map((spans) => el("p", {}, ...inline(spans)));

/** @param {import("./state.js").Question} question @param {number} index The step's. */
function questionParts({ text, choices, explanation }, index) {
  const { choice } = scene.lesson;
  const asked = el("div", { id: "lesson-question" }, ...paragraphs(text));
  if (choice === undefined) {
    const buttons = choices.map((one, k) =>
      el(
        "button",
        { type: "button", class: "choice", onclick: () => goTo(index, k) },
        el("span", {}, ...inline(one.text.flat())),
      ),
    );
    const group = { class: "choices", role: "group", "aria-labelledby": asked.id };
    return [asked, el("div", group, ...buttons)];
  }
  const marked = choices.map(({ text, right }, k) => {
    if (!right && k !== choice) return null;
    const note = k === choice ? "your prediction" : choice !== NO_CHOICE && "the answer";
    return el(
      "p",
      { class: `choice ${right ? "good" : "bad"}` },
      el("span", { role: "img", "aria-label": right ? "Right:" : "Wrong:" }, right ? "✓" : "✗"),
      el("span", {}, ...inline(text.flat())),
      note && el("small", {}, note),
    );
  });
  const parts = [el("div", { class: "choices" }, ...marked), ...paragraphs(explanation)];
  return [asked, el("div", { id: "lesson-answer", class: "stack", "data-answer": true }, ...parts)];
}

function restart() {
  if (current()) goTo(scene.lesson.step, scene.lesson.choice);
  else startAgain();
}

function showSolution() {
  restart();
  dispatch("amend", current()?.step.challenge?.solution ?? {});
  replayWhenReady();
}

function copyChallenge() {
  // The link must not hold the lecturer's own solution.
  startAgain();
  withLink((link) => copy("Link", link));
}

const lessonTitle = el("span", { class: "label" });
const heading = el("h2", { tabindex: -1 });
const words = el("div", { class: "stack prose" });
export const controlsHolder = el("div", { id: "lesson-controls", class: "stack" });
const solution = button("Show a solution", showSolution, { class: "quiet" });
const share = button("Reset and copy its link", copyChallenge, { class: "quiet" });
const body = el(
  "div",
  { id: "lesson-body", class: "stack", tabindex: 0, role: "group", "aria-label": "This step" },
  ...[heading, words, challengeBox, controlsHolder, solution, share],
);

const isLast = () => current()?.index === Number(current()?.lesson.steps.length) - 1;
const previous = button("Back", back);
const next = button("Next", () => (isLast() && !predicting() ? leave() : forward()));
const dots = el("div", { class: "dots", role: "img" });

export const card = el(
  "div",
  { id: "lesson-card" },
  el(
    "div",
    { class: "row head" },
    lessonTitle,
    iconButton("Reset the scene", RESTART_ICON, restart),
    iconButton("Close", "close", leave),
  ),
  body,
  showWhen(PLACE, current, el("div", { class: "row foot" }, previous, dots, next)),
);

render(PLACE, () => {
  const now = current();
  // A choice that has the focus is about to be replaced.
  const hadFocus = words.contains(document.activeElement);
  heading.hidden = words.hidden = !now;
  share.hidden = Boolean(now);
  solution.hidden = !now?.step.challenge;
  lessonTitle.textContent = now?.lesson.title ?? "";
  document.body.classList.toggle("predicting", predicting());
  if (!now) return;
  const { lesson, step, index } = now;
  heading.textContent = step.title;
  fill(
    words,
    ...paragraphs(step.text),
    ...(step.question ? questionParts(step.question, index) : []),
  );
  fill(dots, ...lesson.steps.map((_, k) => el("i", { class: k <= index && "reached" })));
  dots.ariaLabel = `Step ${index + 1} of ${lesson.steps.length}`;
  previous.disabled = index === 0;
  next.textContent = predicting() ? "Reveal" : isLast() ? "Finish" : "Next";
  next.classList.toggle("primary", !predicting());
  if (hadFocus) next.focus({ preventScroll: true });
  const answer = words.querySelector("#lesson-answer");
  // Once the controls are in, so that a long step shows its explanation.
  queueMicrotask(() => body.scrollTo(0, answer ? body.scrollHeight : 0));
  announce(
    "lesson",
    answer?.textContent ?? `${dots.ariaLabel}. ${step.title}. ${words.textContent}`,
  );
});
