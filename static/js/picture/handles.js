/** Things in a picture that can be dragged, and the buttons that let a keyboard move them. */

import { announce, el } from "../dom.js";

/**
 * @typedef {object} Handle
 * @property {number[]} at In the picture's coordinates.
 * @property {(at: number[]) => void} move
 * @property {string} [id] Unique and lasting. With `label`, it gives the handle a keyboard stop.
 * @property {string} [label]
 * @property {() => void} [select] On a press, or on keyboard focus.
 * @property {() => void} [remove] On Delete, or a double click.
 */

/** @type {Record<string, number[]>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_PIXELS = 6;
const SHIFT_KEY_PIXELS = 36;

export class HandleButtons {
  element = el("div", { class: "handles" });
  /** @type {Map<string, HTMLElement>} */
  #buttons = new Map();

  /** @param {import("./picture.js").Picture} picture */
  constructor(picture) {
    this.picture = picture;
  }

  /** @param {Handle[]} handles */
  show(handles) {
    const frame = this.picture.frame.value;
    const gone = new Map(this.#buttons);
    for (const { id, label, at } of handles) {
      if (!id || !label || !frame) continue;
      gone.delete(id);
      const button = this.#buttons.get(id) ?? this.#add(id);
      const [x, y] = this.#pixelOf(at, frame);
      button.style.translate = `${x}px ${y}px`;
      if (button.getAttribute("aria-label") === label) continue;
      button.setAttribute("aria-label", label);
      if (button === document.activeElement) announce(label);
    }
    for (const [id, button] of gone) {
      button.remove();
      this.#buttons.delete(id);
    }
  }

  /** A handle outside the picture waits at its edge, and one with no height at the bottom.
   * @param {number[]} at @param {import("./frame.js").Frame} frame */
  #pixelOf(at, frame) {
    return frame.clamp(frame.toPixel([at[0], Number.isFinite(at[1]) ? at[1] : frame.ranges[1][0]]));
  }

  /** @param {string} id */
  #add(id) {
    const current = () => this.picture.handles.find((handle) => handle.id === id);
    const button = el("button", {
      type: "button",
      "data-handle": id,
      "aria-describedby": "handle-help",
      onfocus: () => current()?.select?.(),
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.#press(event, current()),
    });
    this.#buttons.set(id, button);
    return this.element.appendChild(button);
  }

  /** @param {KeyboardEvent} event @param {Handle | undefined} handle */
  #press(event, handle) {
    const frame = this.picture.frame.value?.ground;
    const direction = DIRECTIONS[event.key];
    if (!handle || !frame) return;
    if (direction) {
      const stride = event.shiftKey ? SHIFT_KEY_PIXELS : KEY_PIXELS;
      const pixel = this.#pixelOf(handle.at, frame);
      const to = frame.pick(pixel.map((value, axis) => value + stride * direction[axis]));
      handle.move(to.map((value, axis) => (direction[axis] ? value : handle.at[axis])));
    } else if (event.key === "Delete" || event.key === "Backspace") handle.remove?.();
    else return;
    event.preventDefault();
  }
}
