/** Small pictures to choose from. */

import { request } from "./api.js";
import { el } from "./dom.js";
import { View } from "./landscape.js";
import { Frame } from "./picture/frame.js";
import { canvasPainter } from "./picture/painter.js";
import { crossSection, shadedMap } from "./picture/terrain.js";
import { render } from "./scene.js";
import { signal } from "./signal.js";
import { theme, typeface } from "./theme.js";

/** @typedef {(paint: import("./picture/painter.js").Painter, box: import("./picture/painter.js").Box) => void} Drawing */

const BOX = { left: 0, top: 0, width: 280, height: 180 };
const SAMPLES = { curve: 160, map: 64 };

/** A canvas that asks for its drawing once it comes into view. @param {() => Promise<Drawing>} load */
export function thumbnail(load) {
  const canvas = el("canvas", { width: BOX.width, height: BOX.height, "aria-hidden": "true" });
  const drawing = signal(/** @type {Drawing | null} */ (null));
  const sight = new IntersectionObserver(async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    sight.disconnect();
    drawing.set(await load());
  });
  sight.observe(canvas);
  render([drawing, theme], () => {
    const context = drawing.value && canvas.getContext("2d");
    context?.clearRect(0, 0, BOX.width, BOX.height);
    if (context) drawing.value?.(canvasPainter(context, { ...typeface(), scale: 2 }), BOX);
  });
  return canvas;
}

/** @param {string} name In the gallery. @param {number} dimension @returns {Promise<Drawing>} */
export async function landscapeDrawing(name, dimension) {
  const subject = { function: name, parameters: {} };
  const resolution = dimension === 1 ? SAMPLES.curve : SAMPLES.map;
  const reply = await request("landscape", {
    ...subject,
    resolution,
    aspect: BOX.width / BOX.height,
  });
  const { ranges } = new View(reply, subject);
  const { backdrop, levels } = reply;
  return (paint, box) => {
    const room = levels ? box : { ...box, top: 12, height: box.height - 12 };
    const frame = new Frame(ranges, room, { ...typeface(), equal: Boolean(levels), bleed: box });
    const terrain = levels
      ? shadedMap(backdrop, levels.length + 1)
      : crossSection(backdrop, ranges[1]);
    paint.image(terrain.image, frame.boxOf(terrain.ranges), { smooth: true });
    if (levels) return;
    /** @type {number[]} */
    const xs = backdrop.axes[0];
    paint.path(
      xs.map((x, k) => frame.toPixel([x, backdrop.values[k]])),
      { stroke: "curve", width: 1.5 },
    );
  };
}

/** A button with a picture over its title.
 * @param {HTMLCanvasElement} picture @param {string} title @param {string} about @param {() => void} onclick */
export const tile = (picture, title, about, onclick) =>
  el(
    "button",
    { type: "button", class: "tile", title: about, onclick },
    picture,
    el("span", {}, title),
  );
