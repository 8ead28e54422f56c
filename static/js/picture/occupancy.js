/** Which parts of a picture have been drawn on, in cells of a few pixels. */

import { clamp } from "../format.js";
import { distance } from "./frame.js";
import { drawable } from "./painter.js";

/** @typedef {import("./painter.js").Box} Box */

const CELL = 4;
const MOST_DOTS = 6000;

export class Occupancy {
  /** @param {Box} box */
  constructor(box) {
    this.box = box;
    this.columns = Math.ceil(box.width / CELL);
    this.rows = Math.ceil(box.height / CELL);
    this.cells = new Uint16Array(this.columns * this.rows);
  }

  /** The first and last column and row that a box touches. @param {Box} box */
  #span({ left, top, width, height }) {
    const [x, y] = [(left - this.box.left) / CELL, (top - this.box.top) / CELL];
    return [
      Math.max(0, Math.floor(x)),
      Math.min(this.columns - 1, Math.floor(x + width / CELL)),
      Math.max(0, Math.floor(y)),
      Math.min(this.rows - 1, Math.floor(y + height / CELL)),
    ];
  }

  /** @param {Box} box @param {number} cost Of covering one of its cells. */
  fill(box, cost) {
    const [first, last, top, bottom] = this.#span(box);
    for (let row = top; row <= bottom; row++) {
      for (let at = row * this.columns + first; at <= row * this.columns + last; at++) {
        this.cells[at] = Math.max(this.cells[at], cost);
      }
    }
  }

  /** @param {number[]} centre @param {number} radius @param {number} cost */
  dot([x, y], radius, cost) {
    this.fill({ left: x - radius, top: y - radius, width: 2 * radius, height: 2 * radius }, cost);
  }

  /** @param {number[][]} points @param {number} radius @param {number} cost */
  line(points, radius, cost) {
    const { left, top, width, height } = this.box;
    const length = points.reduce(
      (sum, to, k) => sum + (k ? Math.min(distance(points[k - 1], to), width) || 0 : 0),
      0,
    );
    // A line this long goes over the same ground many times, so fewer of its points will do.
    const spacing = Math.max(CELL, length / MOST_DOTS);
    points.forEach((to, index) => {
      const from = points[index - 1];
      if (!from || !drawable(from) || !drawable(to)) return;
      const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
      // Only the part that crosses the picture is walked, since a runaway's steps are very long.
      const [xs, ys] = [
        [left - from[0], left + width - from[0]].map((x) => x / (dx || 1e-9)),
        [top - from[1], top + height - from[1]].map((y) => y / (dy || 1e-9)),
      ];
      const enter = Math.max(0, Math.min(...xs), Math.min(...ys));
      const leave = Math.min(1, Math.max(...xs), Math.max(...ys));
      const stride = clamp(spacing / Math.hypot(dx, dy), 0, 1);
      for (let share = enter; share < leave + stride && enter <= leave; share += stride) {
        const along = Math.min(share, leave);
        this.dot([from[0] + along * dx, from[1] + along * dy], radius, cost);
      }
    });
  }

  /** What covering a box costs. The sum stops once it is past `most`. @param {Box} box @param {number} most */
  cost(box, most) {
    const [first, last, top, bottom] = this.#span(box);
    let sum = 0;
    for (let row = top; row <= bottom && sum <= most; row++) {
      for (let at = row * this.columns + first; at <= row * this.columns + last; at++)
        sum += this.cells[at];
    }
    return sum;
  }
}
