/** The balls on the stage: their paths, their endings, and dropping and dragging them. */

import { clock } from "../clock.js";
import { ballName, endingOf, givenName } from "../endings.js";
import { formatPoint, plural } from "../format.js";
import { between } from "../picture/frame.js";
import { arrow, thinned, trail } from "../picture/shapes.js";
import { indexAt, recordAt, runs } from "../runs.js";
import { dispatch, scene } from "../scene.js";
import { ballsShown } from "../shown.js";
import { addStageLayer } from "../stage.js";
import { ballColour } from "../theme.js";

/** @typedef {import("../runs.js").Run} Run @typedef {import("../landscape.js").View} View */
/** @typedef {import("../picture/frame.js").Frame} Frame @typedef {import("../picture/painter.js").Painter} Painter */

// With more balls than this, all but the selected one are drawn small and unlabelled.
const CROWD = 8;
const MOST_NUMBERED = 99;
const SMALL_PICTURE = 400;
const MOST_DOTS = 100;
const DOT_SPACING = 9;
// A crowd's full paths would hide the landscape, and cost a frame to draw.
const TAIL_POINTS = 5;
// A run cut this short is an exercise in the rule, not a search for a minimum.
const FEW_STEPS = 10;

/** Balls are a little smaller on a small picture. @param {Frame} frame */
const bulk = ({ box, scale }) =>
  Math.min(box.width, box.height) < SMALL_PICTURE * scale ? 0.84 : 1;

/** @type {WeakMap<Run, {frame: Frame, pixels: number[][]}>} */
const projected = new WeakMap();

/** @param {Run} run @param {View} view @param {Frame} frame */
function pixelsOf(run, view, frame) {
  const known = projected.get(run);
  if (known?.frame === frame) return known.pixels;
  const heightOf = (/** @type {number} */ step) =>
    view.dimension === 1 || frame.turn ? recordAt(run, step).value : null;
  const pixels = run.points.map((point, step) => frame.toPixel(view.place(point, heightOf(step))));
  projected.set(run, { frame, pixels });
  return pixels;
}

/** Where a run is at the clock's step, in the picture's coordinates. @param {Run} run @param {View} view */
function placeNow(run, view) {
  const index = indexAt(run, clock.step);
  const [before, after] = [Math.floor(index), Math.ceil(index)];
  // A swarm's frames skip steps, so its balls follow the curve between them.
  if (!run.detailed) return view.place(between(run.points[before], run.points[after], index % 1));
  const [from, to] = [before, after].map((at) =>
    view.place(run.points[at], recordAt(run, at).value),
  );
  return between(from, to, index % 1);
}

/** The runs that can be drawn on `view`, the selected one last. @param {View} view */
function drawableRuns(view) {
  const all = runs.value.flatMap((run, index) =>
    run?.points[0]?.length === view.dimension && scene.balls[index] ? [{ run, index }] : [],
  );
  return all.sort(
    (a, b) => Number(a.index === scene.selected) - Number(b.index === scene.selected),
  );
}

/** @param {Painter} paint @param {Frame} frame @param {View} view @param {Run} run @param {string} colour */
function drawPath(paint, frame, view, run, colour) {
  const behind = pixelsOf(run, view, frame).slice(0, Math.floor(indexAt(run, clock.step)) + 1);
  trail(paint, [...behind, frame.toPixel(placeNow(run, view))], { stroke: colour, width: 3 });
  const dots = thinned(behind.slice(0, MOST_DOTS), DOT_SPACING);
  paint.circles(dots, 3.4 * bulk(frame), { fill: colour, stroke: "casing", width: 0.8 });
}

/** One that has left the picture is an arrow at its edge.
 * @param {Painter} paint @param {Frame} frame @param {number[]} at @param {string} colour */
function drawBall(paint, frame, at, colour) {
  const style = { fill: colour, stroke: "white", width: 2.5 };
  if (frame.contains(at)) return paint.circles([at], 11 * bulk(frame), style);
  const centre = frame.toPixel(frame.ranges.map(([low, high]) => (low + high) / 2));
  const edge = frame.clamp(at);
  arrow(paint, between(edge, centre, 0.14), edge, { stroke: colour, width: 5 });
}

/** Draws balls of one colour in a few strokes. @param {Painter} paint @param {Frame} frame @param {View} view @param {Run[]} crowd @param {string} colour */
function drawCrowd(paint, frame, view, crowd, colour) {
  const balls = crowd.map((run) => frame.toPixel(placeNow(run, view)));
  const tails = crowd.flatMap((run, index) => {
    const next = Math.floor(indexAt(run, clock.step)) + 1;
    const tail = pixelsOf(run, view, frame).slice(Math.max(0, next - TAIL_POINTS), next);
    return [...tail, balls[index], [NaN, NaN]];
  });
  paint.path(tails, { stroke: colour, width: 1, alpha: 0.7 });
  paint.circles(balls, 5, { fill: colour, stroke: "casing", width: 1 });
}

/** @param {View} view @param {number} index */
function startPlace(view, index) {
  const [{ start }, run] = [scene.balls[index], runs.value[index]];
  return view.place(start, run?.request.start === start ? recordAt(run, 0).value : null);
}

/** Colour alone must not tell the balls apart. @param {number} index */
const isNumbered = (index) =>
  scene.balls.length > 1 && index < MOST_NUMBERED && !givenName(scene.balls[index]);

/** @param {Painter} paint @param {Frame} frame @param {number[]} at @param {number} index */
function drawStart(paint, frame, at, index) {
  const radius = (isNumbered(index) ? 9.5 : 6.5) * bulk(frame);
  paint.circles([at], radius + 2.2, { fill: "casing", stroke: "casing", width: 0.5 });
  paint.circles([at], radius, { fill: "white", stroke: ballColour(index), width: 3 });
}

/** @param {Run} run */
const labelFor = ({ reply, length }) =>
  reply.status === "out_of_steps" && length <= FEW_STEPS
    ? `after ${plural(length, "step")}`
    : endingOf(reply);

/** @param {number} index */
const prominent = (index) => scene.balls.length <= CROWD || index === scene.selected;

/** @param {View} view @param {number} index @param {number[]} at @returns {import("../picture/handles.js").Handle} */
function handleFor(view, index, at) {
  return {
    at,
    select: () => dispatch("choose", { selected: index }),
    remove: () => dispatch("removeBall", index),
    move(to) {
      if (clock.playing.value) clock.seek(Infinity);
      dispatch("moveBall", index, view.lift(to, scene.balls[index].start));
    },
  };
}

addStageLayer({
  order: 40,
  on: [runs, clock, ballsShown, "balls", "selected", "answers"],
  when: () => ballsShown.value,
  draw(paint, frame, view, label) {
    const all = drawableRuns(view);
    const small = all.filter(({ index }) => !prominent(index));
    for (const colour of new Set(small.map(({ index }) => ballColour(index)))) {
      const crowd = small.filter(({ index }) => ballColour(index) === colour).map(({ run }) => run);
      drawCrowd(paint, frame, view, crowd, colour);
    }
    const large = all.filter(({ index }) => prominent(index));
    for (const { run, index } of large) drawPath(paint, frame, view, run, ballColour(index));
    const starts = scene.balls.flatMap((ball, index) =>
      prominent(index) && ball.start.length === view.dimension
        ? [{ index, at: frame.toPixel(startPlace(view, index)) }]
        : [],
    );
    for (const { at, index } of starts) drawStart(paint, frame, at, index);
    const said = new Set();
    for (const { run, index } of large) {
      const now = frame.toPixel(placeNow(run, view));
      drawBall(paint, frame, now, ballColour(index));
      const at = frame.clamp(now);
      const ended = scene.answers && clock.step >= run.length && run.window;
      const text = givenName(scene.balls[index]) ?? (ended ? labelFor(run) : "");
      const key = [text, ...at.map((pixel) => Math.round(pixel / 8))].join();
      if (!text || said.has(key)) continue;
      said.add(key);
      const style = { fill: ballColour(index), weight: 700, size: all.length > 2 ? 14 : 15 };
      label({ at, text, style, below: view.dimension === 1 });
    }
    for (const { at, index } of starts.filter(({ index }) => isNumbered(index))) {
      paint.text(at, String(index + 1), { fill: "casing", size: 12 * bulk(frame), weight: 700 });
    }
  },
  handles(view) {
    const rolling = drawableRuns(view).map(({ run, index }) =>
      handleFor(view, index, placeNow(run, view)),
    );
    const starts = scene.balls.flatMap((ball, index) => {
      if (!prominent(index) || ball.start.length !== view.dimension) return [];
      const label = `${ballName(ball, index)}, starting at ${formatPoint(ball.start)}`;
      return [{ ...handleFor(view, index, startPlace(view, index)), id: `ball-${index}`, label }];
    });
    return [...rolling, ...starts];
  },
  click(point) {
    dispatch("addBall", point);
    return true;
  },
});
