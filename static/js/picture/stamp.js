/** Drawings that hold still, kept as pixels: copying them is far quicker than setting their text. */

import { el } from "../dom.js";
import { canvasPainter } from "./painter.js";

/**
 * @typedef {import("./painter.js").Box} Box
 * @typedef {(paint: import("./painter.js").Painter) => Box[]} Drawing Gives the places that it drew in.
 */

export class Stamps {
  /** @type {Map<string, {sheet: HTMLCanvasElement, boxes: Box[]}>} */
  #kept = new Map();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
  }

  forget() {
    this.#kept.clear();
  }

  /** @param {import("./frame.js").Frame} frame @param {Drawing} draw */
  #make(frame, draw) {
    const sheet = el("canvas", { width: this.canvas.width, height: this.canvas.height });
    const context = /** @type {CanvasRenderingContext2D} */ (sheet.getContext("2d"));
    context.scale(devicePixelRatio, devicePixelRatio);
    return { sheet, boxes: draw(canvasPainter(context, frame)) };
  }

  /** @param {string} name @param {import("./frame.js").Frame} frame @param {Drawing} draw */
  press(name, frame, draw) {
    const stamp = this.#kept.get(name) ?? this.#make(frame, draw);
    this.#kept.set(name, stamp);
    const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    context.save();
    context.resetTransform();
    context.globalAlpha = 1;
    for (const { left, top, width, height } of stamp.boxes) {
      // A pixel more on each side holds an outline.
      const [x, y, across, down] = [left - 1, top - 1, width + 2, height + 2].map((length) =>
        Math.round(length * devicePixelRatio),
      );
      context.drawImage(stamp.sheet, x, y, across, down, x, y, across, down);
    }
    context.restore();
    return stamp.boxes;
  }
}
