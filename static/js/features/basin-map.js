/** The basin map: each start coloured by where its ball ends. */

import { menu } from "../controls.js";
import { currentView, Experiment } from "../many/experiment.js";
import { keptImage, pixelCentres, raster } from "../many/looks.js";
import { ballLooks, tallyFigure, tallySentence } from "../many/tally.js";
import { runSettings } from "../runs.js";
import { FIELDS } from "../scene/schema.js";
import { dispatch, scene } from "../scene.js";
import { ACTIVE } from "../shown.js";
import { addStageLayer } from "../stage.js";

/** @typedef {import("../landscape.js").View} View */

/** @type {number[]} */
const SIDES = FIELDS.basin_side.enum;
// A slice's starts are sent one by one, and a request holds only so many.
const MOST_ON_A_SLICE = { side: 256, coordinates: 400_000 };

export const map = new Experiment(
  {
    ...{ name: "basins", order: 20 },
    hint: "Each start has the colour of the well it ends in. Click one to roll it.",
  },
  menu("Cells across", "basin_side", [
    [null, "as time allows"],
    ...SIDES.slice(1).map((side) => /** @type {[number, string]} */ ([side, String(side)])),
  ]),
);

/** The start of one cell, to the last digit as /swarm's `grid` has it. @param {View} view @param {number} side @param {number} cell */
function startOf(view, side, cell) {
  const indices = [cell % side, Math.floor(cell / side)];
  const window = view.dimension <= 2 ? view.reply.domain : view.ranges;
  return view.lift(
    window.map(
      (/** @type {number[]} */ [low, high], /** @type {number} */ axis) =>
        low + ((high - low) * (indices[axis] + 0.5)) / side,
    ),
  );
}

/** The column or row that holds a coordinate; NaN outside the map. @param {{view: View, side: number}} result @param {number} axis @param {number} value */
function indexOf({ view, side }, axis, value) {
  if (axis >= view.dimension) return 0;
  const [low, high] = view.ranges[axis];
  const index = Math.floor((side * (value - low)) / (high - low));
  return index >= 0 && index < side ? index : NaN;
}

/** @param {View} view @param {number | null} wanted */
function sidesFor({ dimension, subject }, wanted) {
  const fits = (/** @type {number} */ side) =>
    dimension <= 2 ||
    (side <= MOST_ON_A_SLICE.side && side ** 2 * dimension <= MOST_ON_A_SLICE.coordinates);
  const sides = SIDES.filter((side, index) => !index || (fits(side) && side <= (wanted ?? side)));
  // A formula is quick enough to skip the roughest.
  return typeof subject.function === "string" && sides.length > 1 ? sides.slice(1) : sides;
}

function question() {
  const reply = currentView()?.reply;
  if (scene.learning_rate === null) return null;
  return { ...runSettings(), domain: reply.domain, slice: reply.slice, wanted: scene.basin_side };
}

map.study(["basin_side"], question, async (ask, { slice: _, wanted, ...request }) => {
  const view = currentView();
  if (!view) return;
  const axes = Math.min(view.dimension, 2);
  const sizes = sidesFor(view, wanted).map((side) => side ** axes);
  /** @param {number} length */
  async function round(length) {
    const shown = /** @type {View} */ (view);
    const side = Math.round(length ** (1 / axes));
    const cells =
      shown.dimension <= 2
        ? { grid: side }
        : { starts: Array.from({ length }, (_, cell) => startOf(shown, side, cell)) };
    const reply = await ask("swarm", { ...request, ...cells, ends: false });
    return { reply, view, side, looks: ballLooks(reply) };
  }
  await map.refine(ask, sizes, round, wanted ? Infinity : undefined);
});

map.accompany(tallyFigure("Where the starts end", map.result, true));

/** @param {import("../scene.js").Ball | undefined} ball */
const isCell = (ball) => ball?.settings?.ball !== undefined;

// Once a cell has been clicked, the sentence is that ball's own.
map.narrate(["balls", "selected"], ({ reply }) =>
  scene.answers && !isCell(scene.balls[scene.selected]) ? tallySentence(reply, "start") : "",
);

const image = keptImage((result, frame) => {
  const { view, side, looks } = result;
  const [xs, ys] = pixelCentres(frame);
  const columns = xs.map((x) => indexOf(result, 0, x));
  const rows = ys.map((y) => indexOf(result, 1, y));
  // In one dimension the colour fills the ground under the curve.
  const ground = xs.map((x) => (view.dimension === 1 ? view.heightAt(x) : Infinity));
  return raster(xs.length, ys.length, (x, y) =>
    ys[y] > ground[x] ? undefined : looks[rows[y] * side + columns[x]],
  );
});

addStageLayer({
  order: 10,
  flat: "the basin map",
  recolours: true,
  on: [...ACTIVE, map.result, "answers"],
  when: () => map.active() && map.result.value && scene.answers,
  draw: (paint, frame) => paint.image(image(map.result.value, frame), frame.box, { alpha: 0.88 }),
});

addStageLayer({
  // Above the balls, whose own click would drop a ball beside the cell's start.
  order: 41,
  on: [],
  when: () => map.active() && map.result.value,
  click(point) {
    const result = map.result.value;
    const [column, row] = result.view
      .place(point)
      .map((/** @type {number} */ value, /** @type {number} */ axis) =>
        indexOf(result, axis, value),
      );
    const cell = row * result.side + column;
    if (Number.isNaN(cell)) return false;
    dispatch("rollSample", startOf(result.view, result.side, cell), { ball: cell });
    return true;
  },
});
