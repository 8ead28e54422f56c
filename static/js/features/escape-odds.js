/** Escape odds: the share of balls that end in the lowest well, against the randomness. */

import { menu, showWhen } from "../controls.js";
import { el } from "../dom.js";
import { formatNumber, percent, plural } from "../format.js";
import { Experiment, selectedRequest } from "../many/experiment.js";
import { nearest } from "../many/sweep-drawing.js";
import { figure, Picture } from "../picture/picture.js";
import { settingsOf } from "../scene/requests.js";
import { dispatch, render, scene } from "../scene.js";
import { describeMethod } from "../setting-words.js";

const BALLS = [12, 100, 1000];
const MOST_TICKS = 10;

const onData = () => typeof scene.function !== "string";
const varied = () => (onData() ? scene.odds_vary : "noise");

const odds = new Experiment(
  {
    ...{ name: "odds", order: 30 },
    hint: "Many noisy balls leave the selected ball’s start. Click a level to roll one of them.",
  },
  showWhen(
    ["function"],
    onData,
    menu("Vary", "odds_vary", [
      ["batch_size", "the batch size"],
      ["noise", "the noise"],
    ]),
  ),
);

function question() {
  const request = selectedRequest(varied());
  return request?.learning_rate === undefined ? null : { ...request, vary: varied() };
}

odds.study(["balls", "selected", "odds_vary"], question, (ask, request) =>
  odds.refine(ask, BALLS.slice(onData() ? 0 : 1), (balls) =>
    ask("escape-odds", { ...request, balls }),
  ),
);

odds.narrate([], ({ message }) => (scene.answers ? message : ""));

/** Levels sit at their logarithms, and no noise at all a little to their left. @param {number[]} levels */
function positions(levels) {
  const logs = levels.map(Math.log10);
  return logs.map((x) =>
    Number.isFinite(x) ? x : logs[1] - (logs[logs.length - 1] - logs[1]) / 9,
  );
}

function plot() {
  if (!odds.result.value) return null;
  const { levels, vary } = odds.result.value;
  const xs = positions(levels);
  const [low, high] = [Math.min(...xs), Math.max(...xs)];
  const margin = (high - low) / 25 || 1;
  const ticked = (/** @type {number} */ _, /** @type {number} */ index) =>
    levels.length <= MOST_TICKS || /^(0|[13])e/.test(levels[index].toExponential());
  const ticktext = levels.filter(ticked).map((/** @type {number} */ level) => formatNumber(level));
  return {
    ranges: [
      [low - margin, high + margin],
      [-0.03, 1.06],
    ],
    titles: [
      vary === "noise" ? "gradient noise σ" : "batch size (smaller is noisier)",
      "share of the balls",
    ],
    axes: [{ tickvals: xs.filter(ticked), ticktext, zeroline: false }, { tickformat: ".0%" }],
  };
}

const picture = new Picture("The share of balls that reach the goal", [odds.result], plot);
picture.notes = () => {
  const { settings, vary } = odds.result.value;
  return [{ text: `${describeMethod(settings, [vary])}, ${plural(settings.steps, "step")}` }];
};

picture.addLayer({
  order: 10,
  on: [odds.result, "answers", "noise", "batch_size", "balls", "selected"],
  when: () => odds.result.value && scene.answers,
  draw(paint, frame, label) {
    const { levels, vary, shares, low, high, lost, goal } = odds.result.value;
    const xs = positions(levels);
    const line = (/** @type {number[]} */ ys) => ys.map((y, i) => frame.toPixel([xs[i], y]));
    const [curve, losses] = [line(shares), line(lost)];
    paint.path([...line(low), ...line(high).reverse()], { fill: "accent", alpha: 0.2 });
    if (Math.max(...lost) > 0) {
      paint.path(losses, { stroke: "bad", width: 3, dash: [7, 6] });
      const style = { fill: "bad", weight: 700, size: 17 };
      label({ at: losses[lost.indexOf(Math.max(...lost))], text: "lost", style });
    }
    paint.path(curve, { stroke: "accent", width: 4 });
    paint.circles(curve, 4.5, { fill: "accent" });
    const chosen = levels.indexOf(settingsOf(scene, scene.selected)[vary] ?? levels[0]);
    if (chosen >= 0) paint.circles([curve[chosen]], 9, { stroke: "ink", width: 2.5 });
    const best = shares.indexOf(Math.max(...shares));
    const well = odds.result.value.everywhere ? "the global well" : "the window’s lowest well";
    const text = `${percent(shares[best])} ${goal === "global_well" ? `in ${well}` : "reach the goal"}`;
    label({ at: line(high)[best], text, style: { fill: "accent", weight: 700, size: 17 } });
  },
  click([x]) {
    const { levels, vary } = odds.result.value;
    const { start, settings } = scene.balls[scene.selected];
    dispatch("rollSample", start, { ...settings, [vary]: levels[nearest(positions(levels), x)] });
  },
});

const caption = el("span");
render([odds.result], () => {
  const balls = odds.result.value?.balls.toLocaleString("en");
  caption.textContent = balls ? `${balls} balls at each level, with a 95% band` : "Escape odds";
});
const element = figure(caption, picture.element);
element.classList.add("large");
odds.accompany(element);
