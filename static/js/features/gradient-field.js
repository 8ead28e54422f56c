/** Arrows that point downhill, all over the stage. */

import { follow } from "../api.js";
import { view } from "../landscape.js";
import { addOverlay } from "../overlays.js";
import { arrow } from "../picture/shapes.js";
import { scene } from "../scene.js";
import { signal } from "../signal.js";
import { addStageLayer } from "../stage.js";

const SIDE = 16;
const [SHORTEST, LONGEST] = [0.3, 0.85];

addOverlay("Downhill arrows", "gradient_field", 30);

const field = signal(
  /** @type {{view: unknown, places: number[][], gradients: number[][]} | null} */ (null),
);

follow([view, "gradient_field"], async (ask) => {
  const shown = view.value;
  if (!shown || !scene.gradient_field) return field.set(null);
  const [xs, ys] = shown.ranges.map(([low, high]) =>
    Array.from({ length: SIDE }, (_, index) => low + ((high - low) * (index + 0.5)) / SIDE),
  );
  // Under a curve there is one row, along the foot of the picture.
  const places = ys
    .slice(0, shown.dimension === 1 ? 1 : SIDE)
    .flatMap((y) => xs.map((x) => [x, y]));
  const points = places.map((at) => shown.lift(at));
  const { gradients } = await ask("evaluate", { ...shown.subject, points, hessians: false });
  field.set({ view: shown, places, gradients });
});

addStageLayer({
  order: 15,
  on: [field],
  when: () => field.value,
  flat: "the downhill arrows",
  draw(paint, frame, view) {
    if (field.value?.view !== view) return;
    const slopes = field.value.gradients.map((gradient) =>
      gradient.every(Number.isFinite) ? view.direction(gradient) : [0],
    );
    const steepest = Math.max(...slopes.map((slope) => Math.hypot(...slope)));
    const cell = Math.min(frame.window.box.width, frame.window.box.height) / SIDE;
    field.value.places.forEach((place, index) => {
      const [x, y = 0] = slopes[index];
      // Divided by the scales, an arrow is normal to the contours even on stretched axes.
      const downhill = [-x / frame.units[0], y / frame.units[1]];
      const length =
        cell * (SHORTEST + (LONGEST - SHORTEST) * Math.sqrt(Math.hypot(x, y) / steepest));
      const half = downhill.map((part) => (part * length) / (2 * Math.hypot(...downhill)));
      const [from, to] = [-1, 1].map((sign) =>
        frame.toPixel(place).map((pixel, axis) => pixel + sign * half[axis]),
      );
      arrow(paint, from, to, { stroke: "ink", width: 1.2, alpha: 0.75 });
    });
  },
});
