/** A copy of a slow plot that the browser slides and scales during a pan or zoom. */

import { el } from "../dom.js";

/** @param {import("./painter.js").Box} box */
const clipTo = ({ left, top, width, height }) =>
  `inset(${top}px calc(100% - ${left + width}px) calc(100% - ${top + height}px) ${left}px)`;

export class Ghost {
  element = el("div", { class: "ghost", "aria-hidden": "true" });
  /** @type {{node: HTMLElement, frame: import("./frame.js").Frame} | null} */
  #copy = null;

  /**
   * @param {HTMLElement} plot Copied at the first call, when it still shows `before`.
   * @param {import("./frame.js").Frame} before
   * @param {import("./frame.js").Frame} now
   */
  show(plot, before, now) {
    if (!this.#copy) {
      const node = /** @type {HTMLElement} */ (plot.cloneNode(true));
      node.style.clipPath = clipTo(before.box);
      this.#copy = { node: this.element.appendChild(node), frame: before };
    }
    const { box, ranges } = this.#copy.frame;
    const to = now.boxOf(ranges);
    const [x, y] = [to.width / box.width, to.height / box.height];
    const shift = [to.left - x * box.left, to.top - y * box.top];
    this.#copy.node.style.transform = `matrix(${[x, 0, 0, y, ...shift]})`;
    this.element.style.clipPath = clipTo(now.box);
  }

  hide() {
    this.#copy?.node.remove();
    this.#copy = null;
  }
}
