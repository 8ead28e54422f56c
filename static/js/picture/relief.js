/** The frame of a surface seen in perspective. It repeats the projection of Plotly's 3-D scenes, so
 * that layers paint on the surface as quickly as on a flat picture. */

import { clamp } from "../format.js";
import { between, dot, Frame } from "./frame.js";

/**
 * @typedef {{turn: number, tilt: number}} Camera In degrees: round from the front, and up from the level.
 * @typedef {object} Relief
 * @property {number[]} heights The range of the upright axis.
 * @property {(at: number[]) => number} heightAt NaN where there is no surface.
 * @property {Camera} camera
 * @property {(by: number[]) => void} turn Hears a drag, in pixels.
 */

// Plotly's field of view is 45° from top to bottom.
const FOCAL_LENGTH = 1 / Math.tan(Math.PI / 8);
const TALLNESS = 0.56;
const LONGEST_SIDE = 1.25;
// Far enough for the box and its tick labels to fit at any turn.
const DISTANCE = { upright: 1.98, across: 2.38 };
const CENTRE = [0, 0, -0.16];
const HORIZON = 1.9;
const RAY_STEPS = 1200;
// In sides of the box: the stride along a line of sight, and how far under the surface still shows.
const SIGHT_STRIDE = 0.02;
const SKIN = 0.006;

/** @param {number[]} vector */
const xyz = ([x, y, z]) => ({ x, y, z });

export class ReliefFrame extends Frame {
  /** The place in the box that each pixel of `toPixel` shows. @type {WeakMap<number[], number[]>} */
  #places = new WeakMap();

  /** @param {Frame} ground @param {import("./painter.js").Box} box @param {Relief} relief */
  constructor(ground, box, relief) {
    super(ground.ranges, box, ground);
    this.ground = ground;
    this.relief = relief;
    this.turn = relief.turn;
    this.sides = [...ground.ranges, relief.heights];
    const [across, along] = ground.ranges.map(([low, high]) => high - low);
    const length = clamp(Math.sqrt(across / along), 1 / LONGEST_SIDE, LONGEST_SIDE);
    this.aspect = [length, 1 / length, TALLNESS];
    const [turn, tilt] = [relief.camera.turn, relief.camera.tilt].map((a) => (a * Math.PI) / 180);
    const [sin, cos] = [Math.sin, Math.cos];
    this.right = [cos(turn), sin(turn), 0];
    this.up = [-sin(turn) * sin(tilt), cos(turn) * sin(tilt), cos(tilt)];
    this.forward = [-sin(turn) * cos(tilt), cos(turn) * cos(tilt), -sin(tilt)];
    this.distance = Math.max(DISTANCE.upright, (DISTANCE.across * box.height) / box.width);
    this.eye = this.forward.map((part, axis) => CENTRE[axis] - this.distance * part);
    this.zoom = (FOCAL_LENGTH * box.height) / 2;
    this.middle = [box.left + box.width / 2, box.top + box.height / 2];
  }

  /** The settings that make Plotly's scene agree with this frame. @param {object[]} axes */
  scene(axes) {
    const [xaxis, yaxis, zaxis] = axes.map((axis, k) => ({ ...axis, range: [...this.sides[k]] }));
    return {
      ...{ xaxis, yaxis, zaxis, aspectmode: "manual", aspectratio: xyz(this.aspect) },
      camera: { eye: xyz(this.eye), center: xyz(CENTRE), up: xyz([0, 0, 1]) },
      hovermode: false,
    };
  }

  /** On the surface, unless `at` has a height as its third number. @param {(number | null)[]} at */
  toPixel = (at) => {
    const place = at.map((value) => value ?? NaN);
    place[2] ??= this.relief.heightAt(place);
    const offset = this.sides.map(
      ([low, high], k) => ((place[k] - low) / (high - low) - 0.5) * this.aspect[k],
    );
    // A runaway ball is drawn no further than this, so that it cannot pass behind the eye.
    const shrink = Math.min(1, HORIZON / Math.hypot(...offset));
    return this.#project(offset.map((part) => shrink * part));
  };

  /** @param {number[]} offset From the centre of the box. */
  #project(offset) {
    const seen = offset.map((part, k) => part - this.eye[k]);
    const size = this.zoom / dot(seen, this.forward);
    const [x, y] = this.middle;
    const pixel = [x + size * dot(seen, this.right), y - size * dot(seen, this.up)];
    this.#places.set(pixel, offset);
    return pixel;
  }

  /** The pixel `share` of the way along the straight line, in space, between two others.
   * @param {number[]} from @param {number[]} to @param {number} share */
  along(from, to, share) {
    const [a, b] = [this.#places.get(from), this.#places.get(to)];
    return a && b ? this.#project(between(a, b, share)) : between(from, to, share);
  }

  /** Whether the surface stands between the eye and what a pixel of `toPixel` shows. @param {number[]} pixel */
  hides = (pixel) => {
    const place = this.#places.get(pixel);
    if (!place) return false;
    const [[left, right], [near, far], [low, high]] = this.sides;
    const stride = SIGHT_STRIDE / Math.hypot(...place.map((part, k) => this.eye[k] - part));
    let [u, v, w] = place.map((part, k) => part / this.aspect[k] + 0.5);
    const [du, dv, dw] = place.map((part, k) => (stride * (this.eye[k] - part)) / this.aspect[k]);
    for (let gone = 0; gone < 1 && w < 1; gone += stride) {
      [u, v, w] = [u + du, v + dv, w + dw];
      const height = this.relief.heightAt([left + u * (right - left), near + v * (far - near)]);
      if ((height - low) / (high - low) > w + SKIN / TALLNESS) return true;
    }
    return false;
  };

  /** Where the line of sight first meets the surface or, if it misses, passes nearest. @param {number[]} pixel */
  #sight(pixel) {
    const [x, y] = pixel.map((value, axis) => (value - this.middle[axis]) / this.zoom);
    const ray = this.forward.map((part, k) => part + x * this.right[k] - y * this.up[k]);
    let nearest = { at: this.ranges.map(([low]) => low), gap: Infinity };
    let before = NaN;
    for (let step = 0; step <= RAY_STEPS; step++) {
      const depth = this.distance - 1 + (2 * step) / RAY_STEPS;
      const shares = ray.map((part, k) => (this.eye[k] + depth * part) / this.aspect[k] + 0.5);
      const inside = shares.map((share) => clamp(share, 0, 1));
      const at = this.ranges.map(([low, high], k) =>
        Math.min(low + inside[k] * (high - low), high),
      );
      const [low, high] = this.relief.heights;
      const above = shares[2] - (this.relief.heightAt(at) - low) / (high - low);
      const beside = Math.hypot(shares[0] - inside[0], shares[1] - inside[1]);
      if (!beside && above * before <= 0) return { at, gap: 0 };
      before = beside ? NaN : above;
      const gap = Math.hypot(above, beside);
      if (gap < nearest.gap) nearest = { at, gap };
    }
    return nearest;
  }

  /** @param {number[]} pixel */
  toData = (pixel) => this.#sight(pixel).at;

  /** @param {number[]} pixel */
  canPick(pixel) {
    return this.#sight(pixel).gap === 0;
  }
}
