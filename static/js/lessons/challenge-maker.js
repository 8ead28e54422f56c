/** The form in which a lecturer sets a challenge. Only one that is known to have a solution is set. */

import { channel } from "../api.js";
import { optimizerNamed } from "../catalogue.js";
import { endsOn } from "../chord-test.js";
import { button, fold, local, menu, numberField, showWhen } from "../controls.js";
import { el } from "../dom.js";
import { view } from "../landscape.js";
import { MOST_STEPS, replayWhenReady } from "../runs.js";
import { settingsOf } from "../scene/requests.js";
import { dispatch, scene, watch } from "../scene.js";
import { signal } from "../signal.js";
import { BY_CHORD, challengeFrom, challengeRequest } from "./challenge.js";

/** What the search found. Only the lecturer's page has it, and no link. */
export const found = signal(
  /** @type {{challenge: object, solution: object, message: string} | null} */ (null),
);

/** @type {[name: string, title: string][]} */
const GOALS = [
  ["global_minimum", "Lowest minimum"],
  ["minimum", "Any minimum"],
  ["global_well", "Deepest well"],
  ["below", "A low value"],
  [BY_CHORD, "A bad chord"],
];
const optimizer = () => optimizerNamed(settingsOf(scene, scene.selected).optimizer);
/** @type {[name: string, title: string, applies?: () => unknown][]} */
const FREEDOMS = [
  ["learning_rate", "the learning rate"],
  ["momentum", "the momentum", () => "momentum" in (optimizer()?.options ?? {})],
  ["schedule", "the schedule"],
  ["noise", "the noise", () => optimizer()?.takes.includes("noise")],
  ["start", "the start"],
  ["optimizer", "the optimizer and its settings"],
  ["batch_size", "the batch size", () => scene.data && optimizer()?.takes.includes("batch_size")],
  ["l2", "the penalty", () => scene.data && scene.data_view !== "regret"],
];

const [chosenGoal, target] = [local("global_minimum"), local(0)];
const byChord = () => chosenGoal.get() === BY_CHORD;

const ticks = FREEDOMS.map(([name, title, applies = () => true]) => {
  const box = el("input", { type: "checkbox", checked: name === "learning_rate" });
  const on = ["panel", "optimizer", "balls", "selected", "data", "data_view"];
  return { name, box, label: showWhen(on, applies, el("label", { class: "row" }, box, title)) };
});
const status = el("p", { id: "challenge-search", role: "status" });
watch(["function", "panel", "challenge"], () => tell(""));

/** @param {string} message */
function tell(message, isRefusal = true) {
  status.textContent = message;
  status.classList.toggle("bad", isRefusal);
}

/** One ball makes the attempt, and its own settings become those that the controls show. */
function posed() {
  const ball = scene.balls[scene.selected];
  return {
    ...Object.fromEntries(
      Object.entries(settingsOf(scene, scene.selected)).filter(([name]) => name in scene),
    ),
    ...{ balls: ball ? [{ start: ball.start }] : [], selected: 0, chord_shown: byChord() },
    ...{ experiment: null, balls_before_race: [] },
    ...(byChord() && view.value && { chord: endsOn(view.value), tangent: false }),
  };
}

const setChallenge = channel(
  async (ask) => {
    const ticked = ticks.filter(({ box, label }) => box.checked && !label.hidden);
    const free = byChord() ? ["chord"] : ticked.map(({ name }) => name);
    if (!free.length) return tell("Tick at least one thing to change.");
    if (!byChord() && !scene.balls.length) return tell("Click the picture to drop a ball first.");
    const [before, patch] = [scene, posed()];
    const task = { goal: chosenGoal.get(), value: target.get(), free };
    tell("Searching for a solution…", false);
    const request = challengeRequest(challengeFrom({ ...before, ...patch }, task));
    const { solution, opening, message, free: usable } = await ask("challenges/search", request);
    if (scene !== before) return tell("The scene changed during the search. Set it again.");
    if (!solution) return tell(message);
    const challenge = challengeFrom({ ...scene, ...patch, ...opening }, { ...task, free: usable });
    found.set({ challenge, solution, message });
    dispatch("amend", { ...patch, ...opening, challenge });
    replayWhenReady();
  },
  ({ message }) => tell(message),
);

export const challengeMaker = fold(
  "Make this scene a challenge",
  menu("Goal", chosenGoal, GOALS),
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
  status,
);
