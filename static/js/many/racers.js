/** The racers: balls with a name and settings of their own, which share one start. */

import { catalogue, optimizerNamed } from "../catalogue.js";
import { iconButton, menu, numberBox } from "../controls.js";
import { el, fill } from "../dom.js";
import { OPTION_TITLES } from "../features/descend.js";
import { removeBall, replayWhenReady } from "../runs.js";
import { defineFields, fields, render, scene, update, watch } from "../scene.js";
import { signal } from "../signal.js";
import { ballColour } from "../theme.js";

/** @typedef {import("../scene.js").Ball} Ball */

/** As many as there are colours. The first three open a race. */
export const LINE_UP = ["gd", "momentum", "adam", "rmsprop", "nesterov", "bfgs"];

defineFields({
  balls_before_race: {
    initial: [],
    valid: (balls) => Boolean(fields.get("balls")?.valid(balls)),
    perFunction: true,
  },
});

/** @param {string} optimizer @param {number[]} start @returns {Ball} */
const racer = (optimizer, start) => ({
  start,
  name: optimizerNamed(optimizer)?.title ?? optimizer,
  settings: { optimizer },
});

/** @param {Ball} ball */
export const isRacer = (ball) => Boolean(ball.settings?.optimizer);

/** Whichever ball was moved or dropped last sets the start of all. */
function lineUp() {
  const { balls } = scene;
  const { start } = balls[scene.selected] ?? balls[0];
  const racers = balls.filter(isRacer);
  if (!racers.length) {
    const fresh = LINE_UP.slice(0, 3).map((optimizer) => racer(optimizer, start));
    update({ balls_before_race: balls, balls: fresh, selected: 0 });
    replayWhenReady();
  } else if (racers.length < balls.length || racers.some((one) => `${one.start}` !== `${start}`)) {
    const selected = scene.selected < racers.length ? scene.selected : 0;
    update({ balls: racers.map((one) => ({ ...one, start })), selected });
  }
}

watch(["experiment", "balls"], () => {
  if (scene.experiment === "race") {
    if (scene.balls.length) lineUp();
  } else if (scene.balls_before_race.length) {
    update({ balls: scene.balls_before_race, balls_before_race: [], selected: 0 });
  }
});

export function addRacer() {
  const racing = scene.balls.map((ball) => ball.settings?.optimizer);
  const next = LINE_UP.find((name) => !racing.includes(name)) ?? LINE_UP[0];
  update({ balls: [...scene.balls, racer(next, scene.balls[0].start)] });
  replayWhenReady();
}

/** @param {number} index @param {Record<string, any>} patch */
export function changeBall(index, patch) {
  const ball = scene.balls[index];
  update({ balls: scene.balls.with(index, { ...ball, settings: { ...ball.settings, ...patch } }) });
}

/** The controls of one place in the line-up, made once so that typing keeps its focus. @param {number} index */
function racerCard(index) {
  const settings = () => scene.balls[index]?.settings ?? {};
  const optimizer = signal(/** @type {string | undefined} */ (undefined));
  render(["balls"], () => optimizer.set(settings().optimizer));
  const who = `Racer ${index + 1}`;
  /** @type {(title: string, get: () => any, set: (value: any) => void) => HTMLElement} */
  const box = (title, get, set) =>
    el(
      "label",
      {},
      title.split(" ").at(-1),
      numberBox(`${who}: ${title}`, { get, set, on: ["balls", catalogue] }, { min: 0 }),
    );

  const chooser = menu(
    who,
    {
      get: () => optimizer.value,
      set: (name) => update({ balls: scene.balls.with(index, racer(name, scene.balls[0].start)) }),
      on: [optimizer, catalogue],
    },
    () => catalogue.value.optimizers.map(({ name, title }) => [name, title]),
  );
  const rate = box(
    "η",
    () => settings().learning_rate,
    (learning_rate) => changeBall(index, { learning_rate }),
  );
  const remove = iconButton(`Remove racer ${index + 1}`, "close", () => removeBall(index));
  chooser.append(rate, remove);

  const defaults = () => optimizerNamed(optimizer.value)?.options ?? {};
  const boxes = Object.entries(OPTION_TITLES).map(([name, title]) => ({
    name,
    element: box(
      title,
      () => settings().options?.[name] ?? defaults()[name],
      (value) => changeBall(index, { options: { ...settings().options, [name]: value } }),
    ),
  }));
  const options = el("div", { class: "options" });
  const style = `--colour: var(--${ballColour(index)})`;
  const card = el("div", { class: "racer", style }, chooser, options);
  render([optimizer, catalogue], () => {
    card.hidden = !optimizer.value;
    fill(options, ...boxes.map(({ name, element }) => name in defaults() && element));
  });
  render(["balls"], () => {
    remove.disabled = scene.balls.length < 2;
  });
  return card;
}

export const racerCards = () => LINE_UP.map((_, index) => racerCard(index));
