/** The sentence under the stage: where the selected ball is, or how its run ended and why. */

import { adviceButton } from "../advice.js";
import { clock } from "../clock.js";
import { problem } from "../data/problem.js";
import { announce, el } from "../dom.js";
import { ballName } from "../endings.js";
import { formatNumber, formatPoint } from "../format.js";
import { addStory } from "../panels.js";
import { recordAt, runs, selectedRun } from "../runs.js";
import { render, scene } from "../scene.js";
import { ballsShown } from "../shown.js";
import { ballColour } from "../theme.js";
import { readable } from "../wording.js";

// In characters. A longer sentence is set smaller.
const TWO_LINES = 155;
const INVITATION = "Click the picture to drop a ball, then drag it.";

/** The server knows a feature only by its number. @param {string} sentence */
const withFeatureNames = (sentence) =>
  sentence.replace(/feature (\d+)/, (whole, k) => problem.value?.inputs[k - 1]?.name ?? whole);

/** @param {import("../runs.js").Run} run */
function sentenceFor(run) {
  if (run.refusal) return readable(run.refusal);
  if (!run.detailed) return "";
  if (clock.step >= run.length && scene.answers)
    return withFeatureNames(readable(run.reply.message));
  if (clock.playing.value) return `Rolling from ${formatPoint(run.points[0], 6)}…`;
  const step = Math.min(Math.floor(clock.step), run.length);
  const { value, gradient } = recordAt(run, step);
  const place = `At step ${step} the ball is at ${formatPoint(run.points[step], 6)}`;
  if (!gradient) return `${place}.`;
  const slope = `${gradient.length === 1 ? "slope" : "gradient"} is ${formatPoint(gradient, 6)}`;
  return `${place}, where f = ${formatNumber(value, 6)} and the ${slope}.`;
}

const [name, sentence] = [el("b"), el("span")];
const element = el("p", { id: "ball-story" }, adviceButton, name, sentence);
addStory({ element, order: 90, on: [ballsShown], when: () => ballsShown.value });

// The button beside a sentence may push it on to a third line.
new ResizeObserver(() => {
  const crowded = element.offsetHeight > Number(element.parentElement?.clientHeight);
  if (crowded) requestAnimationFrame(() => element.classList.add("long"));
}).observe(element);

render([runs, clock, "balls", "selected", "answers"], () => {
  const [ball, run] = [scene.balls[scene.selected], selectedRun()];
  const who = ball ? `${ballName(ball, scene.selected)}. ` : "";
  const text = ball ? (run ? sentenceFor(run) : "") : scene.function && INVITATION;
  announce("ball", text && !clock.playing.value && ballsShown.value ? who + text : "");
  if (who === name.textContent && text === sentence.textContent) return;
  name.textContent = who;
  name.style.color = `var(--${ballColour(scene.selected)})`;
  sentence.textContent = text;
  element.classList.toggle("long", (text ?? "").length > TWO_LINES);
  sentence.className = run?.refusal ? "bad" : "";
});
