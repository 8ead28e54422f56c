/** Play, pause, step and scrub. */

import { clock } from "../clock.js";
import { iconButton } from "../controls.js";
import { byId, el, fill, icon } from "../dom.js";
import { render } from "../scene.js";

const playOrPause = () => (clock.playing.value ? clock.pause() : clock.play());
const play = iconButton("Play", "play", playOrPause);
play.classList.add("primary");

const scrubber = el("input", { type: "range", "aria-label": "Step" });
scrubber.addEventListener("input", () => clock.seek(scrubber.valueAsNumber));
const counter = el("span", { id: "step-counter" });

byId("transport").append(
  play,
  iconButton("Back to the start", "rewind", () => clock.seek(0)),
  iconButton("Step back", "back", () => clock.seek(Math.ceil(clock.step) - 1)),
  iconButton("Step forward", "forward", () => clock.seek(Math.floor(clock.step) + 1)),
  scrubber,
  counter,
);

render([clock.playing], () => {
  play.title = clock.playing.value ? "Pause" : "Play";
  play.setAttribute("aria-label", play.title);
  fill(play, icon(play.title.toLowerCase()));
});

render([clock], () => {
  const step = Math.floor(clock.step);
  scrubber.max = String(clock.length.value);
  scrubber.value = String(step);
  counter.textContent = `step ${step} of ${clock.length.value}`;
});

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const free = target === document.body || (target instanceof HTMLElement && target.dataset.handle);
  if (event.key !== " " || !free || event.defaultPrevented) return;
  event.preventDefault();
  playOrPause();
});
