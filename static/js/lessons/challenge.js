/** A goal, what may be changed to reach it, and the judging of an attempt. */

import { follow } from "../api.js";
import { chordResult } from "../chord-test.js";
import { endingOf } from "../endings.js";
import { formatNumber, plural, tidy } from "../format.js";
import { requestFor, settingsChanged } from "../runs.js";
import { SETTINGS } from "../scene/requests.js";
import { OMITTED } from "../scene/schema.js";
import { isObject } from "../scene/validation.js";
import { dispatch, SUBJECT, scene } from "../scene.js";
import { signal } from "../signal.js";

/**
 * @typedef {Record<string, any>} Values
 * @typedef {{goal: string, value?: number, free: string[], given: Values}} Challenge
 *   `given` is the problem as it was set, less the fields that were null.
 * @typedef {{title: string, sentence(value?: number): string, met(reply: any, value: number): boolean}} Goal
 */

const MINIMA = ["global_minimum", "local_minimum", "minimum"];
export const BY_CHORD = "bad_chord";

/** @type {Record<string, Goal>} */
export const GOALS = {
  global_minimum: {
    title: "Lowest minimum",
    sentence: () => "Settle at the window’s lowest minimum",
    met: (run) => run.outcome === "global_minimum",
  },
  minimum: {
    title: "Any minimum",
    sentence: () => "Settle at a minimum",
    met: (run) => MINIMA.includes(run.outcome),
  },
  global_well: {
    title: "Lowest well",
    sentence: () => "End in the window’s lowest well",
    met: (run) => run.basin?.global === true,
  },
  below: {
    title: "A low value",
    sentence: (value) => `End with f at most ${formatNumber(value, 15)}`,
    met: (run, value) =>
      !["diverged", "undefined"].includes(run.status) && (run.values.at(-1) ?? NaN) <= value,
  },
  [BY_CHORD]: {
    title: "A bad chord",
    sentence: () => "Find a chord that the function rises above",
    met: (chord) => chord.violations.length > 0,
  },
};

/** @param {Values} object @param {string} key */
const without = (object, key) =>
  Object.fromEntries(Object.entries(object ?? {}).filter(([name]) => name !== key));
const nothing = () => null;

/** What a challenge can set free. For each field, `frees` gives the part of it that stays fixed.
 * @type {Record<string, {title: string, frees: Record<string, (value: any) => unknown>}>} */
export const FREEDOMS = {
  learning_rate: { title: "the learning rate", frees: { learning_rate: nothing } },
  momentum: { title: "the momentum", frees: { options: (all) => without(all, "momentum") } },
  schedule: { title: "the schedule", frees: { schedule: nothing } },
  noise: { title: "the noise", frees: { noise: nothing } },
  start: {
    title: "the start",
    // Balls may be added, but not with settings of their own.
    frees: { balls: (balls) => balls.flatMap((/** @type {any} */ ball) => ball.settings ?? []) },
  },
  // Choosing an optimizer resets these others.
  optimizer: {
    title: "the optimizer and its rate",
    frees: { optimizer: nothing, learning_rate: nothing, options: nothing },
  },
  batch_size: { title: "the batch size", frees: { batch_size: nothing } },
  l2: { title: "the penalty", frees: { data_model: (model) => without(model, "l2") } },
  chord: { title: "the chord", frees: { chord: nothing } },
};

/** Beyond the settings, what makes the problem. Each has the words for a change to it. @type {Record<string, string>} */
const PROBLEM = {
  function: "the function",
  parameters: "a parameter",
  balls: "the balls",
  data: "the data",
  data_features: "the data",
  data_label: "the data",
  data_model: "the model",
  data_view: "the data’s view",
  held_out: "the share held out",
};
const problemFields = () => [...SETTINGS, ...Object.keys(PROBLEM)];
/** The window and the chord are put back too, but may be moved. */
const givenFields = () => [...problemFields(), "domain", "chord"];

/** JSON in which the order of keys does not matter, and `{}` is null. @param {unknown} value */
const canonical = (value) =>
  JSON.stringify(value, (_, part) => {
    if (!isObject(part)) return part;
    const entries = Object.entries(part).sort(([a], [b]) => a.localeCompare(b));
    return entries.length ? Object.fromEntries(entries) : null;
  });

/** A model is built from the data's own fields, which stand for it. @param {Values} values @param {string} name */
const valueIn = (values, name) =>
  name === "function" && values.data ? null : (values[name] ?? OMITTED[name] ?? null);

/** @param {Values} values A whole scene. @param {Omit<Challenge, "given">} task @returns {Challenge} */
export function challengeFrom(values, { goal, value, free }) {
  const set = givenFields().filter((name) => valueIn(values, name) !== null);
  const given = Object.fromEntries(set.map((name) => [name, values[name]]));
  return { goal, free, given, ...(goal === "below" && { value }) };
}

/** The fields in which the scene breaks the rules. @param {Challenge} challenge */
function tampered({ free, given }) {
  return problemFields().filter((name) => {
    const parts = free.flatMap((freedom) => FREEDOMS[freedom].frees[name] ?? []);
    const fixed = (/** @type {Values} */ values) =>
      canonical(parts.reduce((value, part) => part(value), valueIn(values, name)));
    return valueIn(scene, name) !== valueIn(given, name) && fixed(scene) !== fixed(given);
  });
}

/** @param {string[]} names */
function putBack(names) {
  const { given } = scene.challenge;
  const anew = names.some((name) => name in PROBLEM && name !== "balls");
  const all = anew ? givenFields() : names;
  dispatch("amend", {
    ...Object.fromEntries(all.map((name) => [name, valueIn(given, name)])),
    selected: 0,
  });
}
export const undoTampering = () => putBack(tampered(scene.challenge));
export const startAgain = () => putBack(["function"]);

/** @param {string[]} phrases */
const listed = (phrases) => new Intl.ListFormat("en").format(new Set(phrases));

/** @param {Challenge} challenge */
export function statement({ goal, value, free, given }) {
  const budget = goal === BY_CHORD ? "" : ` within ${plural(valueIn(given, "steps"), "step")}`;
  const rule = free.length ? `only ${listed(free.map((name) => FREEDOMS[name].title))}` : "nothing";
  return `${GOALS[goal].sentence(value)}${budget}, changing ${rule}.`;
}

/** @typedef {{state: "solved" | "unsolved" | "tampered", sentence: string}} Judgement */
export const judgement = signal(/** @type {Judgement | null} */ (null));

/** @param {string} why @returns {Judgement} */
const notYet = (why) => ({
  state: "unsolved",
  sentence: scene.answers ? `Not yet: ${why}.` : "Not yet.",
});

/** @param {import("../api.js").Ask} ask @param {Challenge} challenge @returns {Promise<Judgement | null>} */
async function judge(ask, challenge) {
  const { goal, value = NaN, given } = challenge;
  const words = (/** @type {string} */ name) => PROBLEM[name] ?? `the ${name.replace("_", " ")}`;
  const changes = tampered(challenge).map(words);
  if (changes.length) {
    return { state: "tampered", sentence: `This does not count: you changed ${listed(changes)}.` };
  }
  if (goal === BY_CHORD) {
    if (!chordResult.value?.violations) return null;
    if (!GOALS[goal].met(chordResult.value, value)) return notYet("this chord passes");
    return { state: "solved", sentence: "Solved: this chord shows that f is not convex." };
  }
  if (!scene.balls[scene.selected]) return notYet("there is no ball");
  // The window that was set decides what is global, so zooming cannot promote a local minimum.
  const run = await ask("trajectory", { ...requestFor(scene.selected), domain: given.domain });
  const steps = plural(run.points.length - 1, "step");
  if (GOALS[goal].met(run, value)) return { state: "solved", sentence: `Solved in ${steps}.` };
  if (goal === "below" && run.status !== "diverged")
    return notYet(`f ends at ${formatNumber(tidy(run.values.at(-1), 1e-9))}`);
  const moving = run.status === "out_of_steps" && goal !== "global_well";
  if (!moving) return notYet(endingOf(run));
  return notYet(`${run.basin ? `${endingOf(run)}, but ` : ""}still moving`);
}

follow(
  [
    "challenge",
    "selected",
    "answers",
    ...SUBJECT,
    ...Object.keys(PROBLEM),
    settingsChanged,
    chordResult,
  ],
  async (ask) => {
    const { challenge } = scene;
    const result = challenge && (await judge(ask, challenge));
    judgement.set(challenge === scene.challenge ? result : null);
  },
  ({ message }) => judgement.set({ state: "unsolved", sentence: message }),
);
