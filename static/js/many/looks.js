/** Colours with patterns, so that regions can be told apart without seeing colour. */

import { el } from "../dom.js";
import { channels, theme } from "../theme.js";

/**
 * @typedef {{fill: string, stripes?: boolean, dots?: boolean, cross?: boolean, strength?: number}} Look
 * `strength` below 1 fades the colour toward the paper.
 */

const SWATCH_SIZE = 22;
const PATTERN_INK = 0.42;

/** One opaque pixel between two colours. @param {string} from @param {string} to @param {number} share */
function mix(from, to, share) {
  const [a, b] = [from, to].map(channels);
  const bytes = Uint8ClampedArray.of(...a.map((value, i) => value + (b[i] - value) * share), 255);
  return new Uint32Array(bytes.buffer)[0];
}

/** @param {Look} look @param {number} x @param {number} y */
function inPattern({ stripes, dots, cross }, x, y) {
  if (cross) return (x + y) % 8 < 1 || (x - y + 8000) % 8 < 1;
  return (stripes && (x + y) % 12 < 2) || (dots && (x + 2) % 6 < 2 && (y + 3) % 6 < 2);
}

/** Paints each pixel with its look, and leaves it clear where there is none.
 * @param {number} width @param {number} height @param {(x: number, y: number) => Look | undefined} lookAt */
export function raster(width, height, lookAt) {
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  /** @type {Map<Look, number[]>} */
  const inks = new Map();
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const look = lookAt(x, y);
      if (!look) continue;
      const ink = inks.get(look) ?? [
        mix("paper", look.fill, look.strength ?? 1),
        mix(look.fill, "ink", PATTERN_INK),
      ];
      inks.set(look, ink);
      pixels[y * width + x] = ink[inPattern(look, x, y) ? 1 : 0];
    }
  }
  const canvas = el("canvas", { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/** @param {Look} look */
export function swatch(look) {
  const canvas = raster(SWATCH_SIZE, SWATCH_SIZE, () => look);
  canvas.className = "swatch";
  return canvas;
}

/** The data coordinates of the middle of each column and row of pixels. @param {import("../picture/frame.js").Frame} frame */
export function pixelCentres({ box, toData }) {
  return [box.width, box.height].map((length, axis) =>
    Array.from({ length }, (_, i) => toData([box.left + i + 0.5, box.top + i + 0.5])[axis]),
  );
}

/** Keeps an image until its result, frame or theme changes, since layers are drawn at every step.
 * @param {(result: any, frame: import("../picture/frame.js").Frame) => HTMLCanvasElement} make */
export function keptImage(make) {
  /** @type {{keys: unknown[], image: HTMLCanvasElement} | undefined} */
  let kept;
  /** @type {typeof make} */
  return (result, frame) => {
    const keys = [result, frame, theme.value];
    if (!kept?.keys.every((key, i) => key === keys[i])) kept = { keys, image: make(result, frame) };
    return kept.image;
  };
}

/** @type {Look} */
export const LOST = { fill: "lost", cross: true };
