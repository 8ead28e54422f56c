/** Which step of the runs is on show. */

import { signal } from "./signal.js";
import { reducedMotion } from "./theme.js";

// Most happens in the first steps, so play starts slowly and speeds up: 300 steps take 4 seconds.
export const FIRST_STEPS_PER_SECOND = 4;
const LONGEST_FRAME_SECONDS = 0.1;

/** Fractional while playing. Infinity is "at the end", wherever the end moves to. */
const position = signal(Infinity);
const playing = signal(false);
const length = signal(0);
/** @type {Map<string, number>} */
const lengths = new Map();
let frame = 0;

/** @param {number} before */
function advance(before) {
  frame = requestAnimationFrame((now) => {
    const seconds = Math.min(Math.max(now - before, 0) / 1000, LONGEST_FRAME_SECONDS);
    const next = position.value + (FIRST_STEPS_PER_SECOND + position.value) * seconds;
    if (next >= length.value) return clock.seek(Infinity);
    advance(now);
    position.set(next);
  });
}

export const clock = {
  playing,
  length,
  get step() {
    return Math.min(position.value, length.value);
  },
  /** @param {() => void} listener */
  subscribe(listener) {
    for (const source of [position, playing, length]) source.subscribe(listener);
  },
  /** The clock runs to the longest length that anyone has set. @param {string} owner @param {number} steps */
  setLength(owner, steps) {
    lengths.set(owner, steps);
    length.set(Math.max(...lengths.values()));
  },
  /** Pauses at `step`. @param {number} step */
  seek(step) {
    cancelAnimationFrame(frame);
    position.set(step > 0 && step >= length.value ? Infinity : Math.max(0, step));
    playing.set(false);
  },
  pause() {
    clock.seek(Math.round(clock.step));
  },
  play() {
    clock.seek(clock.step < length.value ? clock.step : 0);
    playing.set(true);
    advance(performance.now());
  },
  /** Plays from the start or, where motion is unwanted, shows the end. */
  replay() {
    clock.seek(Infinity);
    if (!reducedMotion.matches) clock.play();
  },
};
