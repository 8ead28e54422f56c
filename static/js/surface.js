/** A function of two variables as a surface. The stage's layers lie on it. */

import { clamp } from "./format.js";
import { FIELDS } from "./scene/schema.js";
import { dispatch, scene } from "./scene.js";
import { colour, colourScale } from "./theme.js";

const TILT = FIELDS.camera.properties.tilt;
const DEGREES_PER_PIXEL = 0.4;

/** @type {boolean | undefined} */
let webGLWorks;

/** Found out at the first need, since starting WebGL is slow. */
export function hasWebGL() {
  webGLWorks ??= document.createElement("canvas").getContext("webgl") !== null;
  return webGLWorks;
}

/** On a slice, a ball is not at the height of the surface under it, so only two variables will do.
 * @param {import("./landscape.js").View | null} view */
export const showsSurface = (view) => scene.surface && view?.dimension === 2 && hasWebGL();

/** @param {number} turn @param {number} tilt Both in degrees. */
export function moveCamera(turn, tilt) {
  const tenths = (/** @type {number} */ angle) => Math.round(10 * angle) / 10;
  const camera = {
    turn: tenths((scene.camera.turn + turn) % 360),
    tilt: tenths(clamp(scene.camera.tilt + tilt, TILT.minimum, TILT.maximum)),
  };
  dispatch("choose", { camera });
}

/** The drawn surface's height: good for placing a mark, but not for showing as a number.
 * @param {any} reply @param {number[]} at */
function heightAt({ axes, values }, at) {
  const cells = at.slice(0, 2).map((value, k) => {
    const last = axes[k].length - 1;
    const place = last * ((value - axes[k][0]) / (axes[k][last] - axes[k][0]));
    const index = Math.min(Math.floor(place), last - 1);
    return { index, share: place - index, inside: place >= 0 && place <= last };
  });
  if (!cells[1]?.inside || !cells[0].inside) return NaN;
  const [across, along] = cells;
  /** @type {(cell: typeof across, value: (index: number) => number) => number} */
  const mix = ({ index, share }, value) => value(index) * (1 - share) + value(index + 1) * share;
  return mix(along, (j) => mix(across, (i) => values[j][i] ?? NaN));
}

/**
 * @param {import("./landscape.js").View} view
 * @returns {import("./picture/picture.js").Plot}
 */
export function surfacePlot({ reply, names, ranges, heightRange }) {
  const colorscale = colourScale(["surface-low", "surface-middle", "surface-high"]);
  const line = { show: true, color: colour("surface-line"), width: 1, highlight: false };
  const trace = {
    ...{ type: "surface", x: reply.axes[0], y: reply.axes[1], z: reply.values, showscale: false },
    ...{ surfacecolor: reply.heights, cmin: 0, cmax: reply.levels.length + 1, colorscale },
    contours: { x: line, y: line },
    lighting: { ambient: 0.8, diffuse: 0.25, specular: 0, fresnel: 0 },
  };
  return {
    ranges,
    titles: [...names, "f"],
    traces: [trace],
    relief: {
      heights: heightRange,
      heightAt: (at) => heightAt(reply, at),
      camera: scene.camera,
      turn: ([x, y]) => moveCamera(-DEGREES_PER_PIXEL * x, DEGREES_PER_PIXEL * y),
    },
  };
}
