/** Drawing that the data's pictures share. */

import { el } from "../dom.js";
import { drawable } from "../picture/painter.js";
import { figure, Picture } from "../picture/picture.js";
import { marker } from "../picture/shapes.js";
import { watch } from "../scene.js";
import { signal } from "../signal.js";
import { colour } from "../theme.js";

/**
 * @typedef {import("../picture/painter.js").Painter} Painter
 * @typedef {import("../picture/frame.js").Frame} Frame
 * @typedef {{colour: string, shape: import("../picture/shapes.js").Shape, sign: string}} Look
 */

// The first ball's colour is kept for its boundary.
const COLOURS = [
  "blue",
  "pink",
  "green",
  "ochre",
  "ball-5",
  "muted",
  "rust",
  "teal",
  "lime",
  "ink",
];
/** @type {[Look["shape"], string][]} */
const SHAPES = [
  ["circle", "●"],
  ["up", "▲"],
  ["square", "■"],
  ["diamond", "◆"],
  ["down", "▼"],
];

/** The colour of what the ball is compared with. */
export const RIVAL = "ball-5";

/** @param {number} index @returns {Look} */
export function classLook(index) {
  const [shape, sign] = SHAPES[(index + Math.floor(index / COLOURS.length)) % SHAPES.length];
  return { colour: COLOURS[index % COLOURS.length], shape, sign };
}

/** @param {number} width @param {number} height */
function scratch(width, height) {
  const canvas = el("canvas", { width: Math.round(width), height: Math.round(height) });
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** Thousands of points as one image, which costs a frame nothing until they move.
 * @param {Frame} frame @param {number[][]} places @param {(example: number) => Look} lookOf */
export function speckle(frame, places, lookOf) {
  const { left, top, width, height } = frame.box;
  const context = scratch(width * devicePixelRatio, height * devicePixelRatio);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.globalAlpha = 0.6;
  const side = Math.round(3 * frame.scale);
  let current = "";
  places.forEach((place, example) => {
    const [pixel, look] = [frame.toPixel(place), lookOf(example)];
    if (!drawable(pixel)) return;
    if (look.colour !== current) context.fillStyle = colour(look.colour);
    current = look.colour;
    const [x, y] = [pixel[0] - left, pixel[1] - top].map((at) => Math.round(at - side / 2));
    context.fillRect(x, y, side, side);
  });
  return context.canvas;
}

/** Tints a grid by its predicted class, more deeply where the model is surer.
 * @param {Painter} paint @param {Frame} frame @param {number[][]} regions @param {number[][]} odds */
export function shade(paint, frame, regions, odds, classes = 2) {
  const [width, height] = [regions[0].length, regions.length];
  const context = scratch(width, height);
  const image = context.createImageData(width, height);
  const tints = COLOURS.map((name) => colour(name).match(/\d+/g)?.slice(0, 3).map(Number) ?? []);
  regions.forEach((row, j) => {
    row.forEach((region, i) => {
      const at = 4 * ((height - 1 - j) * width + i);
      image.data.set(tints[region % tints.length], at);
      image.data[at + 3] = 10 + 38 * Math.abs((classes * odds[j][i] - 1) / (classes - 1));
    });
  });
  context.putImageData(image, 0, 0);
  paint.image(context.canvas, frame.box, { smooth: true });
}

/** A mark that stands clear of whatever is under it.
 * @param {Painter} paint @param {number[]} at @param {Look["shape"]} shape @param {string} fill */
export function pin(paint, at, shape, fill, size = 7) {
  marker(paint, at, shape, size, { fill, stroke: "paper", width: 2 });
}

/** @param {string} fill @returns {import("../picture/painter.js").TextStyle} */
export const strong = (fill) => ({ fill, weight: 600 });

/** A picture with only axes from Plotly, which is spared every change that leaves them the same.
 * @param {string} description @param {import("../scene.js").Dependency[]} on
 * @param {() => import("../picture/picture.js").Plot | null} plot */
export function steadyPicture(description, on, plot) {
  const axes = signal("null");
  watch(on, () => axes.set(JSON.stringify(plot())));
  return new Picture(description, [axes], () => JSON.parse(axes.value));
}

/** A figure of this feature; `name` is for the stylesheet.
 * @param {string} name @param {HTMLElement} body @param {import("../dom.js").Child[]} caption */
export function dataFigure(name, body, ...caption) {
  const element = figure(el("div", { class: "data-caption" }, ...caption), body);
  element.classList.add("data-figure");
  element.id = `data-${name}`;
  return element;
}
