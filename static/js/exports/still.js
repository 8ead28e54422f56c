/** The stage as an SVG or on a canvas: Plotly's ground, with the layers over it. */

import { el } from "../dom.js";
import { canvasPainter } from "../picture/painter.js";
import { scene } from "../scene.js";
import { stage } from "../stage.js";
import { colour, typeface } from "../theme.js";
import { opening, svgPainter, tag } from "./svg-painter.js";

const PNG_WIDTH = 2000;

/** @typedef {{url: string, markup: string, size: {width: number, height: number},
 *   crop: import("../picture/painter.js").Box}} Ground */

/** What Plotly drew, and the part of it that is not blank. @returns {Promise<Ground>} */
export async function captureGround() {
  const { clientWidth: width, clientHeight: height } = stage.element;
  const { box, scale, turn } = /** @type {import("../picture/frame.js").Frame} */ (
    stage.frame.value
  );
  const left = Math.max(0, Math.round(box.left - stage.margin.left * scale));
  const top = Math.max(0, Math.round(box.top - stage.margin.top * scale));
  const right = Math.min(width, Math.round(box.left + box.width + stage.margin.right * scale));
  const bottom = Math.min(height, Math.round(box.top + box.height + stage.margin.bottom * scale));
  const size = { width, height };
  // WebGL draws the surface, so Plotly has no shapes of it to give.
  const url = await Plotly.toImage(
    stage.plotElement,
    turn ? { format: "png", ...size, scale: PNG_WIDTH / width } : { format: "svg", ...size },
  );
  const traces = turn ? tag("image", { ...size, href: url }) : await (await fetch(url)).text();
  const under = [tag("rect", { ...size, fill: colour("paper") })];
  stage.paintTerrain(svgPainter(under, typeface()));
  const markup = [...under, traces].join("");
  return { url, markup, size, crop: { left, top, width: right - left, height: bottom - top } };
}

/** The layers as they are now, in pieces of SVG. */
export function layerMarks() {
  /** @type {string[]} */
  const marks = [];
  stage.paintOver(svgPainter(marks, typeface()));
  return marks;
}

export const pictureTitle = () =>
  typeof scene.function === "string" ? scene.function : "The loss on a data set";

/** @param {Ground} ground @param {string[]} marks */
export function asSvg({ markup, crop: { left, top, width, height } }, marks) {
  const viewBox = `${left} ${top} ${width} ${height}`;
  return [
    opening("svg", { xmlns: "http://www.w3.org/2000/svg", width, height, viewBox, role: "img" }),
    tag("title", {}, pictureTitle()),
    markup,
    opening("g", { id: "layers", "stroke-linejoin": "round", "stroke-linecap": "round" }),
    ...marks,
    "</g></svg>",
  ].join("");
}

/** A canvas `width` pixels wide, and a function that draws the stage on it as it then is.
 * @param {Ground} ground @param {number} width @param {number} [footer] Room to add below. */
export async function easel({ url, size, crop }, width, footer = 0) {
  const zoom = width / crop.width;
  const canvas = el("canvas", { width, height: Math.round((crop.height + footer) * zoom) });
  const context = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  const image = el("img", { src: url });
  await image.decode();
  context.setTransform(zoom, 0, 0, zoom, -crop.left * zoom, -crop.top * zoom);
  const paint = canvasPainter(context, typeface());
  paint.circles([[crop.left, crop.top]], 2 * (crop.width + crop.height), { fill: "paper" });
  stage.paintTerrain(paint);
  context.drawImage(image, 0, 0, size.width, size.height);
  const bare = context.getImageData(0, 0, width, canvas.height);
  const draw = () => {
    context.putImageData(bare, 0, 0);
    stage.paintOver(paint);
  };
  return { context, paint, draw };
}

export async function svgFile() {
  const marks = layerMarks();
  return new Blob([asSvg(await captureGround(), marks)], { type: "image/svg+xml" });
}

/** @returns {Promise<Blob>} */
export async function pngFile() {
  const { context, draw } = await easel(await captureGround(), PNG_WIDTH);
  draw();
  return new Promise((done) => context.canvas.toBlob((blob) => done(/** @type {Blob} */ (blob))));
}
