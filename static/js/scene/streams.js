/** Changing the list of balls without changing any ball's random stream. */

import { streamOf } from "./requests.js";
import { FIELDS, omit } from "./schema.js";

/** @typedef {import("./schema.js").Ball} Ball */

const MOST_BALLS = FIELDS.balls.maxItems;

/** @param {Ball} ball @param {number} stream @param {number} index @returns {Ball} */
const onStream = (ball, stream, index) =>
  stream === index ? omit(ball, ["stream"]) : { ...ball, stream };

/** The balls that `stays` picks, each still on its own random stream.
 * @param {Ball[]} balls @param {(ball: Ball, index: number) => boolean} stays */
export const keeping = (balls, stays) =>
  [...balls.keys()]
    .filter((index) => stays(balls[index], index))
    .map((was, index) =>
      was === index ? balls[was] : onStream(balls[was], balls[was].stream ?? was, index),
    );

/** Adds a ball on a free stream. At the limit the oldest makes way. @param {Ball[]} all @param {Ball} ball */
export function adding(all, ball) {
  const balls = keeping(all, (_, index) => index > all.length - MOST_BALLS);
  const taken = new Set(balls.map(streamOf));
  let stream = 0;
  while (taken.has(stream)) stream++;
  return [...balls, onStream(ball, stream, balls.length)];
}
