/** Plays the frames of an exported replay. It is copied into that file, so it imports nothing. */

/** @type {(selector: string) => any} */
const find = (selector) => document.querySelector(selector);
const [layers, button, scrubber, counter] = ["#layers", "button", "input", "#controls span"].map(
  find,
);

const packed = await (await fetch(find("figure").dataset.film)).blob();
/** @type {{marks: string[], frames: {caption: string, marks: number[]}[], frameMs: number}} */
const { marks, frames, frameMs } = await new Response(
  packed.stream().pipeThrough(new DecompressionStream("gzip")),
).json();
const last = frames.length - 1;
let timer = 0;

/** @param {number} index */
function show(index) {
  const frame = frames[index];
  layers.innerHTML = frame.marks.map((number) => marks[number]).join("");
  scrubber.value = index;
  scrubber.ariaValueText = frame.caption;
  counter.textContent = frame.caption;
  if (index === last) pause();
}

function pause() {
  clearInterval(timer);
  timer = 0;
  button.textContent = "Play";
}

function play() {
  button.textContent = "Pause";
  timer = window.setInterval(() => show(scrubber.valueAsNumber + 1), frameMs);
  if (scrubber.valueAsNumber === last) show(0);
}

button.addEventListener("click", () => (timer ? pause() : play()));
scrubber.addEventListener("input", () => {
  pause();
  show(scrubber.valueAsNumber);
});
scrubber.max = last;
show(last);
if (!matchMedia("(prefers-reduced-motion: reduce)").matches) play();
