/** A challenge as the student sees it, and the form in which a lecturer sets one. */

import { button, fold, local, menu, numberField, showWhen } from "../controls.js";
import { announce, el, fill } from "../dom.js";
import { MOST_STEPS, replayWhenReady } from "../runs.js";
import { dispatch, render, scene } from "../scene.js";
import {
  BY_CHORD,
  challengeFrom,
  FREEDOMS,
  GOALS,
  judgement,
  statement,
  undoTampering,
} from "./challenge.js";

const goal = el("p");
const verdict = el("p", { id: "challenge-verdict" });
const undo = button("Put it back", undoTampering);
export const challengeBox = showWhen(
  ["challenge"],
  () => scene.challenge,
  el("div", { id: "challenge", class: "stack" }, goal, verdict, undo),
);

render(["challenge", judgement], () => {
  if (!scene.challenge) return;
  const { state = "", sentence = "" } = judgement.value ?? {};
  fill(goal, el("b", {}, "Challenge. "), statement(scene.challenge));
  challengeBox.dataset.state = state;
  undo.hidden = state !== "tampered";
  if (sentence && sentence !== verdict.textContent) announce("challenge", sentence);
  verdict.textContent = sentence;
});

/** The controls for what a challenge sets free. @param {string[]} free */
export const controlsFor = (free) =>
  free.flatMap(
    (name) => ({ chord: ["inequality"], optimizer: [name, "learning_rate"] })[name] ?? name,
  );

const [chosenGoal, target] = [local("global_minimum"), local(0)];
const byChord = () => chosenGoal.get() === BY_CHORD;

/** @type {Record<string, () => unknown>} */
const APPLIES = {
  momentum: () => ["momentum", "nesterov"].includes(scene.optimizer),
  batch_size: () => scene.data,
  l2: () => scene.data,
  chord: () => false,
};

const ticks = Object.entries(FREEDOMS).map(([name, { title }]) => {
  const box = el("input", { type: "checkbox", checked: name === "learning_rate" });
  const label = el("label", { class: "row" }, box, title);
  return {
    name,
    box,
    label: showWhen(["optimizer", "data"], APPLIES[name] ?? (() => true), label),
  };
});
const problem = el("p", { class: "bad", role: "alert" });

function setChallenge() {
  const ticked = ticks.filter(({ box, label }) => box.checked && !label.hidden);
  const free = byChord() ? ["chord"] : ticked.map(({ name }) => name);
  const ball = scene.balls[scene.selected];
  problem.textContent = "";
  if (!byChord() && !ball) problem.textContent = "Click the picture to drop a ball first.";
  if (!free.length) problem.textContent = "Tick at least one thing to change.";
  if (problem.textContent) return;
  // One ball makes the attempt, and its own settings become those that the controls show.
  const own = Object.entries(ball?.settings ?? {}).filter(([name]) => name in scene);
  const patch = {
    ...(ball?.settings?.optimizer && { options: null }),
    ...Object.fromEntries(own),
    ...{ balls: ball ? [{ start: ball.start }] : [], selected: 0, chord_shown: byChord() },
    ...{ experiment: null, balls_before_race: [] },
  };
  const task = { goal: chosenGoal.get(), value: target.get(), free };
  dispatch("amend", { ...patch, challenge: challengeFrom({ ...scene, ...patch }, task) });
  replayWhenReady();
}

export const challengeMaker = fold(
  "Make this scene a challenge",
  menu(
    "Goal",
    chosenGoal,
    Object.entries(GOALS).map(([name, { title }]) => [name, title]),
  ),
  showWhen(chosenGoal.on, () => chosenGoal.get() === "below", numberField("f at most", target)),
  showWhen(
    chosenGoal.on,
    () => !byChord(),
    el(
      "fieldset",
      { class: "stack" },
      el("legend", {}, "Students may change"),
      ...ticks.map(({ label }) => label),
      numberField("Step budget", "steps", { min: 0, max: MOST_STEPS, integer: true }),
    ),
  ),
  button("Set the challenge", setChallenge, { class: "primary" }),
  problem,
);
