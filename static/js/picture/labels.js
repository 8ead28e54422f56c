/** Labels that cover no path, no mark and no other label. */

import { clamp } from "../format.js";
import { between, distance } from "./frame.js";
import { Occupancy } from "./occupancy.js";
import { drawable, TEXT_SIZE, textWidth } from "./painter.js";
import { plate } from "./shapes.js";

/**
 * @typedef {import("./painter.js").Painter} Painter
 * @typedef {import("./painter.js").Box} Box
 * @typedef {{at: number[], text: string, style?: import("./painter.js").TextStyle, below?: boolean}} Label
 */

// The cost of covering a cell. A texture, such as hatching or a cloud of points, may be covered if need be.
const [TEXTURE, SOLID] = [1, 60_000];
const CLOUD = 60;
const GAPS = [12, 20, 30, 44, 62, 84, 110, 145, 190, 250];
const LEADER_FROM = 17;
// In turns from the side that is preferred.
const BEARINGS = [0, 8, 4, -4, 2, -2, 6, -6, 1, -1, 7, -7, 3, -3, 5, -5].map((part) => part / 16);
const LARGEST_TYPE = { wide: 18, narrow: 13 };
const NARROW = 460;

export class Labels {
  /** @type {Label[]} */
  #labels = [];
  /** Replayed only if there is a label to place. @type {((taken: Occupancy) => void)[]} */
  #marks = [];

  /** @param {import("./frame.js").Frame} frame @param {number[][]} curve The pixels of what Plotly draws. */
  constructor(frame, curve) {
    this.frame = frame;
    this.#marks.push((taken) => taken.line(curve, 2, SOLID));
  }

  /** The last one added is placed first. @param {Label} label */
  add = (label) => {
    if (label.text && this.frame.contains(label.at)) this.#labels.unshift(label);
  };

  /** A painter that notes where it draws. @param {Painter} paint @returns {Painter} */
  watch(paint) {
    const { scale } = this.frame;
    return {
      ...paint,
      path: (points, style) => {
        paint.path(points, style);
        const { stroke, width = 2, alpha = 1 } = style;
        if (!stroke && alpha < 0.5) return;
        const cost = alpha > 0.75 ? SOLID : TEXTURE;
        this.#marks.push((taken) => taken.line(points, (width * scale) / 2 + 1, cost));
      },
      circles: (centres, radius, style) => {
        paint.circles(centres, radius, style);
        const cost = centres.length > CLOUD ? TEXTURE : SOLID;
        this.#marks.push((taken) => {
          for (const centre of centres.filter(drawable))
            taken.dot(centre, radius * scale + 1, cost);
        });
      },
    };
  }

  /** The free place nearest to a label's point, if there is one.
   * @param {Occupancy} taken @param {Label} label @param {number} width @param {number} height */
  #place(taken, { at, below }, width, height) {
    const { box: room, scale } = this.frame;
    let best = { cost: SOLID, box: /** @type {Box | null} */ (null) };
    for (const gap of GAPS) {
      for (const [rank, bearing] of BEARINGS.entries()) {
        const toll = gap + rank / 2;
        if (toll >= best.cost) break;
        const angle = 2 * Math.PI * (bearing + (below ? 0.25 : -0.25));
        const [x, y] = [Math.cos(angle), Math.sin(angle)];
        const left = at[0] + x * gap * scale + ((clamp(1.5 * x, -1, 1) - 1) * width) / 2;
        const top = at[1] + y * gap * scale + ((clamp(1.5 * y, -1, 1) - 1) * height) / 2;
        const box = {
          left: clamp(left, room.left + 2, room.left + room.width - width - 2),
          top: clamp(top, room.top + 2, room.top + room.height - height - 2),
          width,
          height,
        };
        const cost = toll + taken.cost(box);
        if (cost < best.cost) best = { cost, box };
      }
    }
    return best.box;
  }

  /** One with no free place is left out. @param {Painter} paint @param {Box[]} boxes Already taken. @param {boolean} onPlates */
  write(paint, boxes, onPlates) {
    if (!this.#labels.length) return;
    const { box: room, scale, family } = this.frame;
    const taken = new Occupancy(room);
    for (const box of boxes) taken.fill(box, SOLID);
    for (const mark of this.#marks) mark(taken);
    for (const { at } of this.#labels) taken.dot(at, 5 * scale, SOLID);
    const largest = room.width < NARROW * scale ? LARGEST_TYPE.narrow : LARGEST_TYPE.wide;
    const placed = this.#labels.flatMap((label) => {
      const style = {
        weight: 500,
        ...label.style,
        size: Math.min(label.style?.size ?? TEXT_SIZE, largest),
      };
      const size = style.size * scale;
      const width =
        textWidth(label.text, `${style.weight} ${size}px ${family}`) +
        size * (onPlates ? 0.9 : 0.2);
      const box = this.#place(taken, label, width, size * (onPlates ? 1.55 : 1.15));
      if (!box) return [];
      const { at, text } = label;
      const end = [
        clamp(at[0], box.left, box.left + width),
        clamp(at[1], box.top, box.top + box.height),
      ];
      taken.fill(box, SOLID);
      taken.line([at, end], 1, 8 * TEXTURE);
      return [{ at, end, text, style, box }];
    });
    for (const { at, end } of placed) this.#lead(paint, at, end, onPlates);
    for (const { text, style, box } of placed) {
      if (onPlates) plate(paint, box);
      const centre = [box.left + box.width / 2, box.top + box.height / 2];
      paint.text(centre, text, onPlates ? style : { halo: "paper", ...style });
    }
  }

  /** A line from just outside a point to its label, unless they are side by side.
   * @param {Painter} paint @param {number[]} at @param {number[]} end @param {boolean} onGround */
  #lead(paint, at, end, onGround) {
    const length = distance(at, end) / this.frame.scale;
    if (length < LEADER_FROM) return;
    const leader = [between(at, end, GAPS[0] / length), end];
    if (onGround) paint.path(leader, { stroke: "paper", width: 3, alpha: 0.75 });
    paint.path(leader, { stroke: onGround ? "ink" : "muted", width: 1 });
  }
}
