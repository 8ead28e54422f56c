/** The run as a GIF that loops. */

import { clock } from "../clock.js";
import { typeface } from "../theme.js";
import { FRAME_MS, film } from "./filming.js";
import { choosePalette, gifEncoder } from "./gif-encoder.js";
import { captureGround, easel } from "./still.js";

const LONGEST_SIDE = 960;
const CAPTION_HEIGHT = 22;
const LAST_FRAME_MS = 2000;

/** Null if it was cancelled. */
export async function gifFile() {
  const ground = await captureGround();
  const { left, top, width, height } = ground.crop;
  const footer = CAPTION_HEIGHT * typeface().scale;
  const across = Math.round(LONGEST_SIDE * Math.min(1, width / (height + footer)));
  const { context, paint, draw } = await easel(ground, across, footer);
  const down = context.canvas.height;

  function pixels(caption = "") {
    draw();
    const corner = [left + width - footer / 2, top + height + footer / 3];
    paint.text(corner, caption, { fill: "muted", align: "right" });
    return new Uint32Array(context.getImageData(0, 0, across, down).data.buffer);
  }

  const [shown, length] = [clock.step, clock.length.value];
  const samples = [0, Math.sqrt(length), length].map((step) => {
    clock.seek(step);
    return pixels();
  });
  clock.seek(shown);
  const gif = gifEncoder(across, down, choosePalette(samples));
  const finished = await film("Making the GIF", (caption) =>
    gif.add(pixels(caption), clock.step < length ? FRAME_MS : LAST_FRAME_MS),
  );
  return finished ? gif.finish() : null;
}
