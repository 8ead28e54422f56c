/** Racers: balls with an optimizer of their own, which share one start. */

/** @typedef {import("./schema.js").Ball} Ball */

/** As many as there are colours. The first three open a race. */
export const LINE_UP = ["gd", "momentum", "adam", "rmsprop", "nesterov", "bfgs"];

/** @param {string} optimizer @param {number[]} start @returns {Ball} */
export const racer = (optimizer, start) => ({ start, settings: { optimizer } });

/** @param {Ball | undefined} ball */
export const isRacer = (ball) => Boolean(ball?.settings?.optimizer);
