/** The controls that choose the data, the view and the model. */

import { optimizerNamed } from "../catalogue.js";
import { button, menu, numberField, showWhen, slider, toggle } from "../controls.js";
import { el } from "../dom.js";
import { render, scene, update } from "../scene.js";
import { axisCount, canCompare, compares, layout } from "./layout.js";
import { highestDegree, problem, SAMPLE_SIZE } from "./problem.js";
import { currentChoices, entryOf, MODELS, openData, reopen, shelf, VIEWS } from "./state.js";
import { levelsOf } from "./table.js";

/**
 * @typedef {import("./problem.js").Problem} Problem
 * @typedef {import("../controls.js").Binding} Binding
 * @typedef {import("../controls.js").Choice} Choice
 */

const FIRST_BATCH_SIZE = 4;
const OWN = "";
// Plain descent takes thousands of steps to bend a network's boundary.
const FOR_A_NETWORK = { optimizer: "adam", options: null, learning_rate: 0.05 };
const PLAIN = { optimizer: "gd", options: null };

/** Shows `element` while there is data for which `wanted` holds. @template {HTMLElement} T
 * @param {(one: Problem) => unknown} wanted @param {T} element */
export const when = (wanted, element) =>
  showWhen([problem, layout], () => problem.value && wanted(problem.value), element);

/** @param {string} name */
export function openBuiltIn(name) {
  const [data, staying] = [{ name }, ["batches", "held_out"].includes(scene.data_view)];
  openData({
    data,
    ...(staying && { data_view: scene.data_view, batch_size: scene.batch_size }),
    ...(entryOf(data).model === "network" && FOR_A_NETWORK),
  });
}

export const sourceMenu = menu(
  "Data set",
  {
    get: () => scene.data?.generator ?? scene.data?.name ?? OWN,
    set(name) {
      if (scene.data?.generator)
        openData({ data: { generator: name }, data_view: scene.data_view });
      else openBuiltIn(name);
    },
    on: ["data", shelf],
  },
  () => {
    const entries = shelf.value[scene.data?.generator ? "generators" : "datasets"];
    /** @type {Choice[]} */
    const own = scene.data?.columns ? [[OWN, scene.data.title ?? "Data"]] : [];
    return [...own, ...entries.map(({ name, title }) => /** @type {Choice} */ ([name, title]))];
  },
);

/** Regret needs a known distribution, so it sets the user's data aside. @type {Record<string, any> | null} */
let setAside = null;

/** @param {string} data_view */
function openView(data_view) {
  const batch_size = data_view === "batches" ? (scene.batch_size ?? FIRST_BATCH_SIZE) : null;
  const [entering, leaving] = [data_view === "regret", Boolean(scene.data.generator)];
  if (entering && !leaving) {
    setAside = currentChoices();
    openData({ data: { generator: shelf.value.generators[0].name, seed: 1 }, data_view });
  } else if (leaving && !entering) {
    openData({
      ...(setAside ?? { data: { name: shelf.value.datasets[0].name } }),
      data_view,
      batch_size,
    });
  } else if (data_view !== scene.data_view) {
    const suits = !batch_size || optimizerNamed(scene.optimizer)?.takes.includes("batch_size");
    reopen({ data_view, batch_size, ...(!suits && PLAIN) });
  }
}

export const viewButtons = el(
  "div",
  { class: "segments", role: "group", "aria-label": "View" },
  ...Object.entries(VIEWS).map(([name, title]) => {
    const element = button(title, () => openView(name));
    render([problem], () => {
      const one = problem.value;
      element.setAttribute("aria-pressed", String(one?.view === name));
      if (name !== "staircase" || !one) return;
      element.disabled = one.view !== "regret" && levelsOf(one.labels).length !== 2;
      element.title = element.disabled ? "The 0/1 loss needs two classes" : "";
    });
    return element;
  }),
);

/** @param {keyof import("./state.js").Settings} name @param {(choices: Record<string, any>) => void} apply @returns {Binding} */
const setting = (name, apply = reopen) => ({
  get() {
    const wanted = scene.data_model[name];
    const offered = name !== "model" || problem.value?.models.includes(wanted);
    return (offered ? wanted : null) ?? problem.value?.settings[name];
  },
  set: (value) => apply({ data_model: { ...scene.data_model, [name]: value } }),
  on: [problem, "data_model"],
});

export const modelMenu = menu(
  "Model",
  setting("model", (choices) =>
    reopen({
      ...choices,
      ...(problem.value?.settings.model === "network" && PLAIN),
      ...(choices.data_model.model === "network" && FOR_A_NETWORK),
    }),
  ),
  () => (problem.value?.models ?? []).map((name) => [name, MODELS[name].title]),
);

const degree = setting("degree");

export const modelSize = [
  when(
    ({ settings, inputs }) => settings.model === "least_squares" && inputs.length === 1,
    slider("Degree", degree, {
      min: 1,
      max: highestDegree(1),
      step: 1,
      typed: { min: 0, max: 20, integer: true },
    }),
  ),
  when(
    ({ settings, inputs }) => settings.model === "least_squares" && inputs.length > 1,
    menu("Degree", degree, () =>
      Array.from({ length: highestDegree(problem.value?.inputs.length ?? 1) }, (_, k) => [
        k + 1,
        String(k + 1),
      ]),
    ),
  ),
  when(
    ({ settings }) => settings.model === "network",
    slider("Hidden units", setting("hidden"), { min: 1, max: 16, step: 1 }),
  ),
];

export const modelOptions = [
  toggle("Standardise the features", setting("standardize")),
  toggle("Intercept", setting("intercept")),
  numberField("L2 penalty", setting("l2", update), { min: 0 }),
];

/** @type {Binding} */
export const sampleSize = {
  get: () => scene.data?.n ?? entryOf(scene.data)?.rows ?? SAMPLE_SIZE,
  set: (n) => update({ data: { ...scene.data, n } }),
  on: ["data", shelf],
};

export const resampleButton = () =>
  button("Resample", () => update({ data: { ...scene.data, seed: (scene.data.seed ?? 0) + 1 } }));

/** @param {string} label @param {number} axis */
function axisMenu(label, axis) {
  const PREDICTIONS = -1;
  const binding = {
    get: () => layout.value && (compares(layout.value) ? PREDICTIONS : layout.value.over[axis]),
    set(/** @type {number} */ input) {
      const names = layout.value?.over.with(axis, input).map((k) => problem.value?.inputs[k]?.name);
      update({ data_axes: input === PREDICTIONS ? "predictions" : names });
    },
    on: [layout],
  };
  const element = menu(label, binding, () => {
    const one = problem.value;
    /** @type {Choice[]} */
    const inputs = one?.inputs.map(({ name }, k) => [k, name]) ?? [];
    return one && !axis && canCompare(one) ? [[PREDICTIONS, "the prediction"], ...inputs] : inputs;
  });
  return when(
    (one) => one.inputs.length > axisCount(one) && (!axis || layout.value?.kind === "plane"),
    element,
  );
}

export const axisMenus = [axisMenu("Draw across", 0), axisMenu("Draw up", 1)];
