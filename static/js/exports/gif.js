/** The run as a GIF that loops. */

import { clock } from "../clock.js";
import { stage } from "../stage.js";
import { typeface } from "../theme.js";
import { captionOf } from "./caption.js";
import { FRAME_MS, film } from "./filming.js";
import { choosePalette, gifEncoder } from "./gif-encoder.js";
import { captureGround, easel } from "./still.js";

const LONGEST_SIDE = 960;
const COUNTER_HEIGHT = 22;
const LAST_FRAME_MS = 2000;

/** Null if it was cancelled. */
export async function gifFile() {
  const ground = await captureGround(stage);
  const { width, height } = ground.size;
  const words = captionOf(stage, width, { still: false });
  const counter = COUNTER_HEIGHT * typeface().scale;
  const footer = { ...words, height: words.height + counter };
  const across = Math.round(LONGEST_SIDE * Math.min(1, width / (height + footer.height)));
  const { context, paint, draw } = await easel(stage, ground, across, footer);
  const down = context.canvas.height;

  function pixels(caption = "") {
    draw();
    const corner = [width - counter / 2, height + words.height + counter / 4];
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
