/** A picture as an SVG or on a canvas: Plotly's ground, the layers over it, and a caption below. */

import { el } from "../dom.js";
import { canvasPainter } from "../picture/painter.js";
import { rectangle } from "../picture/shapes.js";
import { colour, typeface } from "../theme.js";
import { dataUrl, fontFace } from "./assets.js";
import { captionOf, pictureTitle } from "./caption.js";
import { opening, svgPainter, tag } from "./svg-painter.js";

const PNG_WIDTH = 2000;

/**
 * @typedef {import("../picture/picture.js").Picture} Picture
 * @typedef {import("./caption.js").Caption} Caption
 * @typedef {{url: string, markup: string, size: {width: number, height: number}}} Ground
 */

/** What Plotly drew. @param {Picture} picture @returns {Promise<Ground>} */
export async function captureGround(picture, { withFont = true } = {}) {
  const { clientWidth: width, clientHeight: height } = picture.element;
  const [size, turn] = [{ width, height }, picture.frame.value?.turn];
  // WebGL draws the surface, so Plotly has no shapes of it to give.
  let url = await Plotly.toImage(
    picture.plotElement,
    turn ? { format: "png", ...size, scale: PNG_WIDTH / width } : { format: "svg", ...size },
  );
  // An image cannot reach the page's font, so it carries a copy.
  const face = withFont && (await fontFace(typeface().family.split(",")[0], "text.woff2"));
  const font = face ? `<style>${face}</style>` : "";
  const traces = turn
    ? font + tag("image", { ...size, href: url })
    : (await (await fetch(url)).text()).replace(">", `>${font}`);
  if (!turn) url = await dataUrl(new Blob([traces], { type: "image/svg+xml" }));
  const under = [tag("rect", { ...size, fill: colour("paper") })];
  picture.paintTerrain(svgPainter(under, typeface()));
  return { url, markup: [...under, traces].join(""), size };
}

/** The layers as they are now, in pieces of SVG. @param {Picture} picture */
export function layerMarks(picture) {
  /** @type {string[]} */
  const marks = [];
  picture.paintOver(svgPainter(marks, typeface()));
  return marks;
}

/** It has its own paper, since a map runs on past the picture's edge.
 * @param {import("../picture/painter.js").Painter} paint @param {Ground["size"]} size @param {Caption} caption */
function paintCaption(paint, { width, height }, caption) {
  rectangle(paint, { left: 0, top: height, width, height: caption.height + 1 }, { fill: "paper" });
  caption.draw(paint, height);
}

/** @param {Ground} ground @param {string[]} marks @param {Caption} [caption] */
export function asSvg({ markup, size }, marks, caption) {
  const [width, height] = [size.width, size.height + (caption?.height ?? 0)];
  const viewBox = `0 0 ${width} ${height}`;
  /** @type {string[]} */
  const below = [];
  if (caption) paintCaption(svgPainter(below, typeface()), size, caption);
  return [
    opening("svg", { xmlns: "http://www.w3.org/2000/svg", width, height, viewBox, role: "img" }),
    tag("title", {}, pictureTitle()),
    markup,
    opening("g", { id: "layers", "stroke-linejoin": "round", "stroke-linecap": "round" }),
    ...marks,
    "</g>",
    opening("g", { id: "caption" }),
    ...below,
    "</g></svg>",
  ].join("");
}

/** A canvas `width` pixels wide, and a function that draws the picture on it as it then is.
 * @param {Picture} picture @param {Ground} ground @param {number} width @param {Caption} caption */
export async function easel(picture, { url, size }, width, caption) {
  const zoom = width / size.width;
  const canvas = el("canvas", { width, height: Math.round((size.height + caption.height) * zoom) });
  const context = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  const image = el("img", { src: url });
  await image.decode();
  context.scale(zoom, zoom);
  const paint = canvasPainter(context, typeface());
  rectangle(paint, { left: 0, top: 0, ...size, height: size.height + 1 }, { fill: "paper" });
  picture.paintTerrain(paint);
  context.drawImage(image, 0, 0, size.width, size.height);
  paintCaption(paint, size, caption);
  const bare = context.getImageData(0, 0, width, canvas.height);
  const draw = () => {
    context.putImageData(bare, 0, 0);
    picture.paintOver(paint);
  };
  return { context, paint, draw };
}

/** @param {Picture} picture */
export async function svgFile(picture) {
  const [marks, caption] = [layerMarks(picture), captionOf(picture, picture.element.clientWidth)];
  const svg = asSvg(await captureGround(picture), marks, caption);
  return new Blob([svg], { type: "image/svg+xml" });
}

/** @param {Picture} picture @returns {Promise<Blob>} */
export async function pngFile(picture) {
  const caption = captionOf(picture, picture.element.clientWidth);
  const { context, draw } = await easel(picture, await captureGround(picture), PNG_WIDTH, caption);
  draw();
  return new Promise((done) => context.canvas.toBlob((blob) => done(/** @type {Blob} */ (blob))));
}

/** Exports a chart in a slide's shape, however little room the page has for it.
 * @param {Picture} chart @param {(chart: Picture) => Promise<Blob>} make */
export async function atFullSize(chart, make) {
  chart.element.classList.add("exported");
  try {
    chart.replot();
    // One frame lays it out, and Plotly has finished by the next.
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
    return chart.frame.value ? await make(chart) : null;
  } finally {
    chart.element.classList.remove("exported");
  }
}
