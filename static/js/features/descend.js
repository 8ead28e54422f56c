/** The Descend panel: the optimizer and its settings. */

import { catalogue, optimizerNamed } from "../catalogue.js";
import { fold, menu, numberField, showWhen, slider } from "../controls.js";
import { el, fill, math } from "../dom.js";
import { formatNumber } from "../format.js";
import { view } from "../landscape.js";
import { addPanel, addSection } from "../panels.js";
import { MOST_STEPS, runs, selectedRun } from "../runs.js";
import { render, scene, update } from "../scene.js";

// These multiply the plain gradient by the rate, so comparing them at one rate makes sense.
const SHARE_A_RATE = ["gd", "sgd", "coordinate", "momentum", "nesterov"];
// 2/L is the limit of stability for these alone.
const PLAIN = ["gd", "sgd"];
/** @type {Record<string, string>} */
export const OPTION_TITLES = {
  momentum: "Momentum β",
  beta1: "β₁",
  beta2: "β₂",
  eps: "ε",
  alpha: "Smoothing α",
  rho: "Decay ρ",
  weight_decay: "Weight decay",
};

const optimizer = () => optimizerNamed(scene.optimizer);
const OPTIMIZER = ["optimizer", catalogue];

/** @param {string} name */
function chooseOptimizer(name) {
  const takes = optimizerNamed(name)?.takes ?? [];
  const optional = new Set(catalogue.value.optimizers.flatMap((one) => one.takes));
  const dropped = [...optional].filter((field) => field in scene && !takes.includes(field));
  const keepsRate = [name, scene.optimizer].every((one) => SHARE_A_RATE.includes(one));
  update({
    ...Object.fromEntries(dropped.map((field) => [field, null])),
    optimizer: name,
    options: null,
    learning_rate: keepsRate ? scene.learning_rate : null,
  });
}

const rule = el("div", { class: "rule" });
const summary = el("p", { class: "hint" });
render(OPTIMIZER, () => {
  const lines = (optimizer()?.lines ?? []).map((line) => line.mathml);
  const key =
    lines.join().includes("<mi>g</mi>") && el("span", { class: "hint" }, "g is the gradient");
  fill(rule, ...lines.map(math), key);
  summary.textContent = optimizer()?.summary ?? "";
});

const rate = slider("Learning rate η", "learning_rate", {
  ...{ min: 1e-4, max: 3, log: true },
  typed: { min: 0, empty: "auto" },
});

const limit = rate.track.appendChild(el("span", { class: "mark", "data-answer": true }));
limit.title = "Gradient descent is stable only below 2/L, where L is the curvature at the minimum.";
render([runs], () => {
  const run = selectedRun();
  // Until its label arrives a run has no limit, and the mark would flicker during a drag.
  if (run && !run.window && !run.refusal) return;
  const stable = PLAIN.includes(run?.request.optimizer) ? run?.reply.stable_rate : null;
  const at = stable ? rate.fraction(stable) : -1;
  limit.hidden = !(at >= 0 && at <= 1);
  limit.textContent = `2/L = ${formatNumber(stable, 3)}`;
  limit.style.setProperty("--at", String(at));
});

/** @param {string} name @returns {import("../controls.js").Binding} */
const option = (name) => ({
  get: () => scene.options?.[name] ?? optimizer()?.options[name],
  set: (value) => update({ options: { ...scene.options, [name]: value } }),
  on: ["options", ...OPTIMIZER],
});

/** @param {string} name */
function optionControl(name) {
  const title = OPTION_TITLES[name] ?? name;
  const control =
    name === "momentum"
      ? slider(title, option(name), { min: 0, max: 0.99, step: 0.01, typed: { min: 0 } })
      : numberField(title, option(name), { min: 0 });
  return showWhen(OPTIMIZER, () => name in (optimizer()?.options ?? {}), control);
}

const options = el("div", { class: "stack" });
render([catalogue], () => {
  const names = new Set(catalogue.value.optimizers.flatMap((one) => Object.keys(one.options)));
  names.delete("momentum");
  fill(options, ...[...names].map(optionControl));
});

/** @param {string} field @param {HTMLElement} control */
const ifTaken = (field, control) =>
  showWhen(OPTIMIZER, () => optimizer()?.takes.includes(field), control);

addPanel({ name: "descend", title: "Descend", order: 10 });

export const mainSettings = addSection(
  "descend",
  10,
  menu("Optimizer", { get: () => scene.optimizer, set: chooseOptimizer, on: OPTIMIZER }, () =>
    catalogue.value.optimizers.map(({ name, title }) => [name, title]),
  ),
  rule,
  rate,
  optionControl("momentum"),
  slider("Steps", "steps", {
    ...{ min: 1, max: 10_000, step: 1, log: true },
    typed: { min: 0, max: MOST_STEPS, integer: true },
  }),
);

const schedule = {
  get: () => scene.schedule ?? "constant",
  set: (/** @type {string} */ name) => update({ schedule: name === "constant" ? null : name }),
  on: ["schedule", catalogue],
};

// `sgd` supplies a noise of its own when none is set, and the box should show it.
const noise = {
  get: () => scene.noise ?? selectedRun()?.reply.settings?.noise ?? 0,
  set: (/** @type {number} */ value) => update({ noise: value }),
  on: ["noise", runs],
};

const randomness = fold(
  "Randomness",
  slider("Gradient noise σ", noise, { min: 0, max: 50, step: 0.1, typed: { min: 0 } }),
  showWhen(
    [view],
    () => view.value?.dimension !== 1,
    numberField("Random coordinates", "coordinates", { min: 1, integer: true, empty: "all" }),
  ),
  numberField("Seed", "seed", { min: 0, max: 2 ** 53, integer: true, empty: "0" }),
);

addSection(
  "descend",
  80,
  fold(
    "Schedule and options",
    summary,
    menu("Schedule", schedule, () =>
      catalogue.value.schedules.map(({ name, title }) => [name, title]),
    ),
    options,
  ),
  ifTaken("noise", randomness),
).classList.add("folds");
