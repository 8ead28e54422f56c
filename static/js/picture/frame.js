/** The map between a picture's coordinates and its pixels. */

import { clamp, tidy } from "../format.js";

// Canvases drop a line whose end is astronomically far, as a diverging run's is.
const FARTHEST_PIXEL = 2e4;
// Equal scales are given up when they would leave less than this share of the room in use.
const LEAST_SHARE = 0.3;

export class Frame {
  /**
   * @param {number[][]} ranges Horizontal and vertical.
   * @param {import("./painter.js").Box} room
   * @param {{equal?: boolean, bleed?: import("./painter.js").Box, scale: number, family: string}} options
   *   `equal` asks for one scale on both axes. With `bleed`, the picture goes on past `ranges` to fill that box.
   */
  constructor(ranges, room, { equal, bleed, scale, family }) {
    const [across, up] = ranges.map(([low, high]) => high - low);
    const unit = Math.min(room.width / across, room.height / up);
    const share = (unit * across * unit * up) / (room.width * room.height);
    const [width, height] =
      equal && share >= LEAST_SHARE
        ? [Math.round(unit * across), Math.round(unit * up)]
        : [room.width, room.height];
    const left = room.left + Math.round((room.width - width) / 2);
    const top = room.top + Math.round((room.height - height) / 2);
    /** The ranges that were asked for, and their pixels. */
    this.window = { ranges, box: { left, top, width, height } };
    /** The plotting area. */
    this.box = bleed ?? this.window.box;
    /** Pixels per unit along each axis. */
    this.units = [width / across, height / up];
    const before = [left - this.box.left, this.box.top + this.box.height - top - height];
    const spare = [this.box.width - width, this.box.height - height];
    /** The ranges of the plotting area. */
    this.ranges = ranges.map(([low, high], axis) => [
      low - before[axis] / this.units[axis],
      high + (spare[axis] - before[axis]) / this.units[axis],
    ]);
    /** How much larger than usual the page's type is. */
    this.scale = scale;
    this.family = family;
    /** The same picture seen from straight above. @type {Frame} */
    this.ground = this;
    /** Only a picture in perspective has it. @type {((by: number[]) => void) | null} */
    this.turn = null;
  }

  /** @param {(number | null)[]} at */
  toPixel = (at) => {
    const x = ((at[0] ?? NaN) - this.ranges[0][0]) * this.units[0];
    const y = (this.ranges[1][1] - (at[1] ?? NaN)) * this.units[1];
    const shrink = Math.min(1, FARTHEST_PIXEL / Math.max(Math.abs(x), Math.abs(y)));
    return [this.box.left + x * shrink, this.box.top + y * shrink];
  };

  /** @param {number[]} pixel */
  toData = ([x, y]) => [
    this.ranges[0][0] + (x - this.box.left) / this.units[0],
    this.ranges[1][1] - (y - this.box.top) / this.units[1],
  ];

  /** As `toData`, kept inside the picture and rounded to a short decimal. @param {number[]} pixel */
  pick = (pixel) =>
    this.toData(this.clamp(pixel)).map((value, axis) => tidy(value, 1.5 / this.units[axis]));

  /** @param {number[]} pixel */
  clamp([x, y]) {
    const { left, top, width, height } = this.box;
    return [clamp(x, left, left + width), clamp(y, top, top + height)];
  }

  /** @param {number[]} pixel */
  contains(pixel) {
    return distance(pixel, this.clamp(pixel)) < 1;
  }

  /** Whether a click here means a place. @param {number[]} pixel */
  canPick(pixel) {
    return this.contains(pixel);
  }

  /** The pixels of a rectangle given by its two ranges. @param {number[][]} ranges */
  boxOf([across, up]) {
    const [left, top] = this.toPixel([across[0], up[1]]);
    const [right, bottom] = this.toPixel([across[1], up[0]]);
    return { left, top, width: right - left, height: bottom - top };
  }
}

/** @type {(a: number[], b: number[]) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(a: number[], b: number[]) => number} */
export const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);

/** The point `share` of the way from `a` to `b`. @type {(a: number[], b: number[], share: number) => number[]} */
export const between = (a, b, share) => a.map((value, axis) => value + (b[axis] - value) * share);
