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

/** The pixels that an arrow key moves by, or null for another key. @param {KeyboardEvent} event */
export function strideOf({ key, shiftKey, altKey }) {
  // Alt with an arrow is the browser's Back or Forward, which undo and redo.
  if (altKey) return null;
  return DIRECTIONS[key]?.map((sign) => sign * (shiftKey ? SHIFT_KEY_PIXELS : KEY_PIXELS)) ?? null;
}

export class HandleButtons {
  // The role makes a screen reader pass the arrow keys on.
  element = el("div", { class: "handles", role: "application" });
  /** @type {Map<string, HTMLElement>} */
  #buttons = new Map();

  /** @param {import("./picture.js").Picture} picture @param {import("./crosshair.js").Crosshair} crosshair */
  constructor(picture, crosshair) {
    this.picture = picture;
    this.crosshair = crosshair;
    this.element.append(crosshair.element);
  }

  /** @param {Handle[]} handles */
  show(handles) {
    const frame = this.picture.frame.value;
    this.crosshair.show();
    const gone = new Map(this.#buttons);
    for (const { id, label, at } of handles) {
      if (!id || !label || !frame) continue;
      gone.delete(id);
      const button = this.#buttons.get(id) ?? this.#add(id);
      const [x, y] = this.#pixelOf(at, frame);
      button.style.translate = `${x}px ${y}px`;
      if (button.getAttribute("aria-label") === label) continue;
      button.setAttribute("aria-label", label);
      if (button === document.activeElement) announce("pointer", label);
    }
    for (const [id, button] of gone) {
      if (button === document.activeElement) this.crosshair.element.focus();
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
    const stride = strideOf(event);
    if (!handle || !frame) return;
    if (stride) {
      const pixel = this.#pixelOf(handle.at, frame);
      const to = frame.pick(pixel.map((value, axis) => value + stride[axis]));
      handle.move(to.map((value, axis) => (stride[axis] ? value : handle.at[axis])));
    } else if (event.key === "Delete" || event.key === "Backspace") handle.remove?.();
    else return;
    event.preventDefault();
  }
}
