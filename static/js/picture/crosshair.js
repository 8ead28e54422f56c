/** The keyboard's pointer on a picture: it clicks, pans and zooms. */

import { announce, el } from "../dom.js";
import { clamp, formatPoint } from "../format.js";
import { distance } from "./frame.js";
import { clickAt, pan, ZOOM_STEP, zoom } from "./gestures.js";
import { strideOf } from "./handles.js";

/** @type {Record<string, number>} */
const ZOOMS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP };
const PAN_STRIDES = 3;

export class Crosshair {
  /** Across and down the window, so that it holds still through a zoom. */
  #shares = [0.5, 0.5];

  /** @param {import("./picture.js").Picture} picture @param {string} description */
  constructor(picture, description) {
    this.picture = picture;
    this.element = el("button", {
      type: "button",
      class: "crosshair",
      "data-handle": "crosshair",
      "aria-label": `Pointer on: ${description}`,
      "aria-describedby": "crosshair-help",
      hidden: true,
      onblur: () => picture.pointer.set(null),
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.#press(event),
    });
  }

  show() {
    const { frame, navigation, layers } = this.picture;
    this.element.hidden = !frame.value || !(navigation || layers.some((layer) => layer.click));
    if (!frame.value) return;
    const [x, y] = this.#pixelIn(frame.value);
    this.element.style.translate = `${x}px ${y}px`;
  }

  /** @param {import("./frame.js").Frame} frame */
  #pixelIn({ window: { box } }) {
    return [box.left + this.#shares[0] * box.width, box.top + this.#shares[1] * box.height];
  }

  /** @param {import("./frame.js").Frame} frame @param {number[]} stride */
  #move(frame, stride) {
    const from = this.#pixelIn(frame);
    const { left, top, width, height } = frame.window.box;
    const x = clamp(from[0] + stride[0], left, left + width);
    const y = clamp(from[1] + stride[1], top, top + height);
    this.#shares = [(x - left) / width, (y - top) / height];
    this.show();
    this.picture.pointer.set([x, y]);
    if (distance(from, [x, y]) < 1) {
      pan(this.picture, [-PAN_STRIDES * stride[0], -PAN_STRIDES * stride[1]]);
    } else if (this.picture.navigation && frame.canPick([x, y])) {
      announce("pointer", `At ${formatPoint(frame.pick([x, y]))}.`);
    }
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const frame = this.picture.frame.value;
    // With Ctrl or ⌘, plus and minus are the browser's own zoom.
    if (!frame || event.ctrlKey || event.metaKey) return;
    const stride = strideOf(event);
    if (stride) this.#move(frame, stride);
    else if (event.key in ZOOMS) zoom(this.picture, ZOOMS[event.key], this.#pixelIn(frame));
    else if (event.key === "Enter") clickAt(this.picture, this.#pixelIn(frame));
    else return;
    event.preventDefault();
  }
}
