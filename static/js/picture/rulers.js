/** What is written on a picture that runs from edge to edge: its window, its ticks and its colour bar. */

import { clamp, formatNumber } from "../format.js";
import { textWidth } from "./painter.js";
import { plate, rectangle } from "./shapes.js";
import { mapColour } from "./terrain.js";

/**
 * @typedef {import("./painter.js").Painter} Painter
 * @typedef {import("./painter.js").Box} Box
 * @typedef {import("./frame.js").Frame} Frame
 */

const TICK = { size: 12.5, weight: 500, halo: "veil" };
const TITLE = { size: 14, weight: 700, halo: "veil" };
// The least distance between ticks, across and up.
const SPACING = [56, 34];
const EDGE = 7;
const BAR = { width: 8, tallest: 150, shortest: 62, padding: 5, size: 10.5, underTools: 232 };

/** The numbers with the fewest digits that tell them apart. @param {number[]} values @param {number} least */
function apart(values, least) {
  for (let digits = least; ; digits++) {
    const texts = values.map((value) => formatNumber(value, digits));
    if (digits >= 15 || new Set(texts).size === texts.length) return texts;
  }
}

/** Round values along an axis. @param {Frame} frame @param {number} axis */
export function ticksOf({ ranges, units, scale }, axis) {
  const [low, high] = ranges[axis];
  const digits = Math.ceil(Math.log10(Math.max(-low, high) / (high - low))) + 3;
  // Long numbers need more room side by side.
  const least = ((SPACING[axis] + (axis ? 0 : 8 * Math.max(0, digits - 4))) * scale) / units[axis];
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => {
    const at = (first + k) * step;
    return { at, text: formatNumber(at, clamp(digits + 1, 1, 15)) };
  });
}

/** @param {Box} a @param {Box} b */
const overlap = (a, b) =>
  a.left < b.left + b.width &&
  b.left < a.left + a.width &&
  a.top < b.top + b.height &&
  b.top < a.top + a.height;

/** The terrain, dimmed beyond the window, about which nothing is claimed.
 * @param {Painter} paint @param {Frame} frame @param {import("./terrain.js").Terrain} terrain */
export function paintGround(paint, frame, { image, ranges, stepped }) {
  const [box, inner] = [frame.box, frame.window.box];
  rectangle(paint, box, { fill: "paper" });
  paint.image(image, frame.boxOf(ranges), { smooth: !stepped });
  const [right, bottom] = [inner.left + inner.width, inner.top + inner.height];
  const strips = [
    { ...box, height: inner.top },
    { ...box, top: bottom, height: box.height - bottom },
    { ...inner, left: 0, width: inner.left },
    { ...inner, left: right, width: box.width - right },
  ];
  for (const strip of strips) rectangle(paint, strip, { fill: "veil" });
}

/** @param {Painter} paint @param {Frame} frame @param {string[]} titles @param {Box[]} plates
 * @returns {Box[]} Where it wrote. */
export function paintRulers(paint, frame, titles, plates) {
  const { box, scale, family } = frame;
  /** @type {Box[]} */
  const written = [];
  /** Leaves out what would be cut or covered. `anchor` is the share of the text that lies left of `x`.
   * @param {string} text @param {number} x @param {number} y @param {number} anchor @param {typeof TICK} style */
  function write(text, x, y, anchor, style) {
    const width = textWidth(text, `${style.weight} ${style.size * scale}px ${family}`);
    const [left, height] = [x - anchor * width, 1.3 * style.size * scale];
    const place = { left: left - 3, top: y - height / 2, width: width + 6, height };
    const whole = left >= 0 && left + width <= box.width && place.top >= 0;
    if (!whole || place.top + height > box.height) return;
    if ([...plates, ...written].some((other) => overlap(place, other))) return;
    written.push(place);
    paint.text([left + width / 2, y], text, style);
  }
  const [edge, foot] = [EDGE * scale, box.height - 13 * scale];
  write(titles[0], box.width - 1.5 * edge, foot, 1, TITLE);
  const key = plates.find(({ left, top, width }) => width && left < 12 * edge && top < 3 * edge);
  const fits =
    !key || textWidth(titles[1], `700 ${TITLE.size * scale}px ${family}`) < key.left - 1.5 * edge;
  write(titles[1], edge, fits ? 2.6 * edge : key.top + key.height + 2 * edge, 0, TITLE);
  for (const { at, text } of ticksOf(frame, 0))
    write(text, frame.toPixel([at, frame.ranges[1][0]])[0], foot, 0.5, TICK);
  for (const { at, text } of ticksOf(frame, 1)) {
    const y = frame.toPixel([frame.ranges[0][0], at])[1];
    if (y < foot - 2 * edge) write(text, edge, y, 0, TICK);
  }
  return written;
}

/** The key to a map's colours, marked with some of its contours' values.
 * @param {Painter} paint @param {Frame} frame @param {number[]} levels @returns {Box} */
export function paintColourBar(paint, { box: whole, scale, family }, levels) {
  const tall = clamp(whole.height / scale - BAR.underTools, BAR.shortest, BAR.tallest);
  const count = tall > 110 ? 4 : 3;
  const marked = Array.from({ length: count }, (_, k) =>
    Math.round((k * (levels.length - 1)) / (count - 1)),
  );
  const texts = apart(
    marked.map((index) => levels[index]),
    3,
  );
  const font = `500 ${BAR.size * scale}px ${family}`;
  const [padding, height] = [BAR.padding * scale, tall * scale];
  const width =
    Math.max(...texts.map((text) => textWidth(text, font))) + BAR.width * scale + 2.6 * padding;
  const box = {
    left: whole.width - width - 6 * scale,
    top: whole.height - height - 30 * scale,
    width,
    height,
  };
  const bands = levels.length + 1;
  const band = (height - 2 * padding) / bands;
  const [left, foot] = [box.left + padding, box.top + height - padding];
  plate(paint, box);
  for (let k = bands - 1; k >= 0; k--) {
    const strip = {
      left,
      top: foot - (k + 1) * band,
      width: BAR.width * scale,
      height: k ? band + 1 : band,
    };
    rectangle(paint, strip, { fill: `rgb(${mapColour((k + 0.5) / bands)})` });
  }
  marked.forEach((index, k) => {
    const at = [left + BAR.width * scale + 0.6 * padding, foot - (index + 1) * band];
    paint.text(at, texts[k], { size: BAR.size, weight: 500, align: "left" });
  });
  return box;
}
