/** Which parts of a picture have been drawn on, in cells of a few pixels. */

import { clamp } from "../format.js";
import { distance } from "./frame.js";
import { drawable } from "./painter.js";

/** @typedef {import("./painter.js").Box} Box */

const CELL = 4;
const MOST_DOTS = 3000;

export class Occupancy {
  /** @param {Box} box */
  constructor(box) {
    this.box = box;
    this.columns = Math.ceil(box.width / CELL);
    this.rows = Math.ceil(box.height / CELL);
    this.cells = new Uint16Array(this.columns * this.rows);
  }

  /** Calls `visit` with the first and last cell of each row that a box touches.
   * @param {Box} box @param {(first: number, last: number) => void} visit */
  #eachRow({ left, top, width, height }, visit) {
    const x = (left - this.box.left) / CELL;
    const y = (top - this.box.top) / CELL;
    const first = Math.max(0, Math.floor(x));
    const last = Math.min(this.columns - 1, Math.floor(x + width / CELL));
    const bottom = Math.min(this.rows - 1, Math.floor(y + height / CELL));
    for (let row = Math.max(0, Math.floor(y)); row <= bottom; row++) {
      visit(row * this.columns + first, row * this.columns + last);
    }
  }

  /** @param {Box} box @param {number} cost Of covering one of its cells. */
  fill(box, cost) {
    this.#eachRow(box, (first, last) => {
      for (let at = first; at <= last; at++) if (this.cells[at] < cost) this.cells[at] = cost;
    });
  }

  /** @param {number[]} centre @param {number} radius @param {number} cost */
  dot(centre, radius, cost) {
    const side = 2 * radius;
    this.fill(
      { left: centre[0] - radius, top: centre[1] - radius, width: side, height: side },
      cost,
    );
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
      const [west, north] = [(left - from[0]) / (dx || 1e-9), (top - from[1]) / (dy || 1e-9)];
      const [east, south] = [west + width / (dx || 1e-9), north + height / (dy || 1e-9)];
      const enter = Math.max(0, Math.min(west, east), Math.min(north, south));
      const leave = Math.min(1, Math.max(west, east), Math.max(north, south));
      const stride = clamp(spacing / Math.hypot(dx, dy), 0, 1);
      for (let share = enter; share < leave + stride && enter <= leave; share += stride) {
        const along = Math.min(share, leave);
        this.dot([from[0] + along * dx, from[1] + along * dy], radius, cost);
      }
    });
  }

  /** What covering a box costs. @param {Box} box */
  cost(box) {
    let sum = 0;
    this.#eachRow(box, (first, last) => {
      for (let at = first; at <= last; at++) sum += this.cells[at];
    });
    return sum;
  }
}
