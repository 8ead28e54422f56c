/** Takes the clock through the run, one frame at a time. */

import { working } from "../api.js";
import { clock, FIRST_STEPS_PER_SECOND } from "../clock.js";
import { el } from "../dom.js";
import { openDialog } from "../share/handing.js";
import { signal } from "../signal.js";
import { stage } from "../stage.js";

export const FRAME_MS = 50;

/** While a file is being made, the clock is the exporter's alone. */
export const exporting = signal(false);

/** The step of each frame, at the pace of the Play button. @param {number} length */
function frameSteps(length) {
  /** @type {number[]} */
  const steps = [];
  for (let frame = 0; steps.at(-1) !== length; frame++) {
    const step = FIRST_STEPS_PER_SECOND * Math.expm1((frame * FRAME_MS) / 1000);
    // Once a frame spans a step or more, show only points that the run visited.
    const whole = (FIRST_STEPS_PER_SECOND + step) * FRAME_MS >= 1000;
    steps.push(Math.min(length, whole ? Math.ceil(step) : step));
  }
  return steps;
}

const layout = () => JSON.stringify([stage.frame.value?.box, stage.frame.value?.ranges]);

/**
 * Calls `shoot` at each frame, then puts the clock back. A dialog keeps the scene still meanwhile.
 * @param {string} title @param {(caption: string) => void} shoot
 * @returns {Promise<boolean>} False if the user closed the dialog, or the picture changed.
 */
export async function film(title, shoot) {
  const [before, length, filmed] = [clock.step, clock.length.value, layout()];
  const steps = frameSteps(length);
  const progress = el("progress", { max: steps.length, value: 0, "aria-label": "Frames" });
  progress.style.width = "100%";
  const dialog = openDialog(title, progress);
  try {
    for (const [index, step] of steps.entries()) {
      clock.seek(step);
      // Some layers, such as the curvature, ask the server about each step.
      do await new Promise(requestAnimationFrame);
      while (working.value && dialog.open);
      if (!dialog.open || layout() !== filmed) return false;
      shoot(`step ${Math.floor(step)} of ${length}`);
      progress.value = index + 1;
    }
    return true;
  } finally {
    dialog.close();
    clock.seek(before);
  }
}
