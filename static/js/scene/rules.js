/** What holds after every event, whichever view sent it. */

import { isRacer, LINE_UP, racer } from "./racers.js";
import { keeping } from "./streams.js";

/**
 * @typedef {import("./schema.js").Scene} Scene
 * @typedef {(scene: Scene, before: Scene) => Scene} Rule
 */

const FIRST_RACERS = 3;

/** A suggestion that was changed is the user's own choice, unless the event says otherwise.
 * @type {Rule} */
function ownWhatChanged(scene, before) {
  if (scene.suggested !== before.suggested) return scene;
  const suggested = scene.suggested.filter((name) => scene[name] === before[name]);
  return suggested.length < scene.suggested.length ? { ...scene, suggested } : scene;
}

/** A formula and data are never on show together. @type {Rule} */
const oneSubject = (scene) =>
  scene.data && typeof scene.function === "string" ? { ...scene, function: null } : scene;

/** A ball that an experiment rolled leaves with it. @type {Rule} */
function samplesLeave(scene) {
  const balls = keeping(
    scene.balls,
    ({ sample_of }) => !sample_of || sample_of === scene.experiment,
  );
  if (balls.length === scene.balls.length) return scene;
  const { start } = scene.balls[scene.selected] ?? {};
  return {
    ...scene,
    balls,
    selected: Math.max(
      0,
      balls.findIndex((ball) => ball.start === start),
    ),
  };
}

/** Racers stand in for the balls, and whichever was moved or dropped last sets the start of all.
 * @type {Rule} */
function racersLineUp(scene) {
  const { balls, balls_before_race } = scene;
  if (scene.experiment !== "race") {
    if (!balls_before_race.length) return scene;
    return { ...scene, balls: balls_before_race, balls_before_race: [], selected: 0 };
  }
  if (!balls.length) return scene;
  const { start } = balls[scene.selected] ?? balls[0];
  const racers = keeping(balls, isRacer);
  if (!racers.length) {
    const fresh = LINE_UP.slice(0, FIRST_RACERS).map((optimizer) => racer(optimizer, start));
    const waiting = balls_before_race.length ? balls_before_race : balls;
    return { ...scene, balls_before_race: waiting, balls: fresh, selected: 0 };
  }
  if (balls.every((ball) => isRacer(ball) && `${ball.start}` === `${start}`)) return scene;
  const selected = scene.selected < racers.length ? scene.selected : 0;
  return { ...scene, balls: racers.map((one) => ({ ...one, start })), selected };
}

/** @type {Rule} */
const selectionExists = (scene) =>
  scene.selected && scene.selected >= scene.balls.length ? { ...scene, selected: 0 } : scene;

/** A model with no balls is given one when it is built, unless it has lost its last. @type {Rule} */
function rememberRemoval(scene, before) {
  const sameModel = scene.data && scene.function && scene.function === before.function;
  const lost = Boolean(sameModel && before.balls.length);
  return { ...scene, balls_removed: !scene.balls.length && (scene.balls_removed || lost) };
}

const RULES = [
  oneSubject,
  samplesLeave,
  ownWhatChanged,
  racersLineUp,
  selectionExists,
  rememberRemoval,
];

/** @type {Rule} */
export const enforceRules = (scene, before) =>
  RULES.reduce((next, rule) => rule(next, before), scene);
