/** The card that shows one step of a lesson, or a challenge on its own. */

import { button, iconButton, showWhen } from "../controls.js";
import { announce, el, fill, math } from "../dom.js";
import { replayWhenReady } from "../runs.js";
import { dispatch, render, scene } from "../scene.js";
import { copyLink } from "../share/links.js";
import { readable } from "../wording.js";
import { startAgain } from "./challenge.js";
import { challengeBox } from "./challenge-card.js";
import { found } from "./challenge-maker.js";
import { answer, asking, back, current, forward, goTo, leave, NO_CHOICE, PLACE } from "./state.js";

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

/** @param {import("./state.js").Question} question */
function questionParts({ text, choices, explanation }) {
  const { choice } = scene.lesson;
  const asked = el("div", { id: "lesson-question" }, ...paragraphs(text));
  if (asking()) {
    // A double click on the lesson's name must not choose what appears under the pointer.
    const choose = (/** @type {number} */ k) => (/** @type {MouseEvent} */ click) =>
      click.detail < 2 && answer(k);
    const buttons = choices.map((one, k) =>
      el(
        "button",
        { type: "button", class: "choice", onclick: choose(k) },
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

const ownFinding = () => (found.value?.challenge === scene.challenge ? found.value : null);
const knownSolution = () => current()?.step.challenge?.solution ?? ownFinding()?.solution;

function showSolution() {
  restart();
  dispatch("amend", knownSolution() ?? {});
  replayWhenReady();
}

function copyChallenge() {
  // The link must not hold the lecturer's own solution.
  startAgain();
  copyLink();
}

const lessonTitle = el("span", { class: "label" });
const heading = el("h2", { tabindex: -1 });
const words = el("div", { class: "stack prose" });
export const controlsHolder = el("div", { id: "lesson-controls", class: "stack" });
const solution = button("Show a solution", showSolution, { class: "quiet" });
const share = button("Reset and copy its link", copyChallenge, { class: "quiet" });
const finding = el("p", { id: "challenge-finding", class: "hint", "data-answer": true });
const body = el(
  "div",
  { id: "lesson-body", class: "stack", tabindex: 0, role: "group", "aria-label": "This step" },
  ...[heading, words, challengeBox, controlsHolder, finding, solution, share],
);

const isLast = () => current()?.index === Number(current()?.lesson.steps.length) - 1;
const previous = button("Back", back);
const next = button("Next", () => forward(leave));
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

/** The focus rests on the heading, where Space plays the run and Enter goes on. */
export const focusStep = () => (heading.hidden ? body : heading).focus({ preventScroll: true });

render([...PLACE, "challenge", found], () => {
  solution.hidden = !knownSolution();
  finding.hidden = !ownFinding();
  finding.textContent = `${readable(ownFinding()?.message ?? "")} Students are not told this.`;
});

render([...PLACE, "answers"], () => {
  const now = current();
  const hadFocus = [words, previous, next].some((part) => part.contains(document.activeElement));
  heading.hidden = words.hidden = !now;
  share.hidden = Boolean(now);
  lessonTitle.textContent = now?.lesson.title ?? "";
  if (!now) return;
  const { lesson, step, index } = now;
  heading.textContent = step.title;
  fill(words, ...paragraphs(step.text), ...(step.question ? questionParts(step.question) : []));
  fill(dots, ...lesson.steps.map((_, k) => el("i", { class: k <= index && "reached" })));
  dots.ariaLabel = `Step ${index + 1} of ${lesson.steps.length}`;
  previous.disabled = index === 0;
  next.textContent = asking() ? "Reveal" : isLast() ? "Finish" : "Next";
  next.classList.toggle("primary", !asking());
  if (hadFocus) focusStep();
  const shown = words.querySelector("#lesson-answer");
  // Once the controls are in, so that a long step shows its explanation.
  queueMicrotask(() => body.scrollTo(0, shown ? body.scrollHeight : 0));
  announce(
    "lesson",
    shown?.textContent ?? `${dots.ariaLabel}. ${step.title}. ${words.textContent}`,
  );
});
