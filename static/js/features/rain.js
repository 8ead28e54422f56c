/** Rain: up to a thousand balls at once, ending in a count at each minimum. */

import { clock } from "../clock.js";
import { slider } from "../controls.js";
import { formatCount, plural } from "../format.js";
import { currentView, Experiment } from "../many/experiment.js";
import { ballLooks, tallyFigure, tallySentence, wellLooks } from "../many/tally.js";
import { between } from "../picture/frame.js";
import { indexAt, runSettings } from "../runs.js";
import { FIELDS } from "../scene/schema.js";
import { scene } from "../scene.js";
import { ACTIVE } from "../shown.js";
import { addStageLayer } from "../stage.js";

const MOST_DROPS = FIELDS.rain_balls.maximum;
const FRAMES = 80;
// With many variables there are fewer drops, so that their paths stay a few megabytes.
const MOST_COORDINATES = 4000;
const MOST_LABELS = 12;
// Steps of this size, taken modulo 1, never line up.
const GOLDEN = 0.618033988749895;

export const rain = new Experiment(
  { name: "rain", order: 10, hint: "Balls fall evenly over the whole picture." },
  slider("Drops", "rain_balls", { min: 1, max: MOST_DROPS, step: 1, log: true }),
);

function question() {
  const view = currentView();
  if (!view || scene.learning_rate === null) return null;
  const length = Math.min(scene.rain_balls, Math.ceil(MOST_COORDINATES / view.dimension));
  const starts = Array.from({ length }, (_, drop) => {
    const shares = [(drop + 0.5) / length, (0.5 + drop * GOLDEN) % 1];
    return view.lift(view.ranges.map(([low, high], axis) => low + (high - low) * shares[axis]));
  });
  return { ...runSettings(), starts, domain: view.reply.domain };
}

rain.study(["rain_balls"], question, async (ask, request) => {
  const reply = await ask("swarm", { ...request, frames: FRAMES, spacing: "log", ends: false });
  const fresh = !rain.result.value;
  /** @type {Map<string, (number[] | null)[][]>} */
  const byColour = new Map();
  ballLooks(reply).forEach(({ fill }, drop) => {
    byColour.set(fill, [...(byColour.get(fill) ?? []), reply.paths[drop]]);
  });
  const timing = { steps: reply.frame_steps, points: reply.frame_steps };
  rain.result.set({ reply, byColour, timing: { ...timing, length: Math.max(...reply.steps) } });
  if (fresh && rain.active()) clock.replay();
});

rain.result.subscribe((result) => clock.setLength("rain", result?.timing.length ?? 0));

const over = () => scene.answers && clock.step >= rain.result.value.timing.length;

rain.accompany(tallyFigure("Where the drops end", rain.result, false));
rain.narrate([clock], ({ reply }) =>
  over() ? tallySentence(reply, "ball") : `${plural(reply.statuses.length, "ball")} rolling…`,
);

/** A disc at each minimum whose area shows its count. @type {NonNullable<Parameters<typeof addStageLayer>[0]["draw"]>} */
function drawCounts(paint, frame, view, label) {
  const { reply } = rain.result.value;
  const wells = wellLooks(reply)
    .map(({ fill }, index) => ({ ...reply.minima[index], fill: `${fill}-bright` }))
    .filter((well) => well.count)
    .sort((a, b) => Number(a.global) - Number(b.global) || a.count - b.count);
  for (const [index, { at, value, count, share, fill }] of wells.entries()) {
    const centre = frame.toPixel(view.place(at, value));
    const radius = 5 + 22 * Math.sqrt(share);
    paint.circles([centre], radius, { fill, stroke: "ink", width: 1.5, alpha: 0.9 });
    if (index < wells.length - MOST_LABELS) continue;
    const top = [centre[0], centre[1] - (radius - 10) * frame.scale];
    label({ at: top, text: formatCount(count), style: { weight: 700, size: 22 } });
  }
}

addStageLayer({
  order: 40,
  on: [...ACTIVE, rain.result, clock, "answers"],
  when: rain.active,
  draw(paint, frame, view, label) {
    if (rain.result.value?.reply.variables.length !== view.dimension) return;
    const { byColour, timing } = rain.result.value;
    /** @param {(number[] | null)[][]} paths @param {number} index */
    const pixelsAt = (paths, index) =>
      paths.flatMap((path) => {
        const [before, after] = [path[Math.floor(index)], path[Math.ceil(index)]];
        if (!before) return [];
        return [frame.toPixel(view.place(between(before, after ?? before, index % 1)))];
      });
    const now = indexAt(timing, clock.step);
    for (const [colour, paths] of byColour) {
      const fill = scene.answers ? `${colour}-bright` : "accent";
      if (over()) paint.circles(pixelsAt(paths, 0), 2.5, { fill, alpha: 0.6 });
      paint.circles(pixelsAt(paths, now), 4, { fill });
    }
    if (over()) drawCounts(paint, frame, view, label);
  },
  // The balls are hidden, so a click must not drop one.
  click: () => true,
});
