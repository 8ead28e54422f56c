/** Play, pause, step and scrub. */

import { clock } from "../clock.js";
import { iconButton } from "../controls.js";
import { byId, el, fill, icon } from "../dom.js";
import { render, scene } from "../scene.js";
import { addShortcut } from "../shortcuts.js";

const playOrPause = () => (clock.playing.value ? clock.pause() : clock.play());
const stepBack = () => clock.seek(Math.ceil(clock.step) - 1);
const stepForward = () =>
  clock.seek(clock.step < clock.length.value ? Math.floor(clock.step) + 1 : 0);
const play = iconButton("Play", "play", playOrPause);
play.classList.add("primary");

const scrubber = el("input", { type: "range", "aria-label": "Step" });
scrubber.addEventListener("input", () => clock.seek(scrubber.valueAsNumber));
const counter = el("span", { id: "step-counter" });

byId("transport").append(
  play,
  iconButton("Back to the start", "rewind", () => clock.seek(0)),
  iconButton("Step back", "back", stepBack),
  iconButton("Step forward", "forward", stepForward),
  scrubber,
  counter,
);

render([clock.playing], () => {
  play.title = clock.playing.value ? "Pause" : "Play";
  play.setAttribute("aria-label", play.title);
  fill(play, icon(play.title.toLowerCase()));
});

render([clock, "answers"], () => {
  const step = Math.floor(clock.step);
  scrubber.max = String(clock.length.value);
  scrubber.value = String(step);
  counter.textContent = `step ${step} of ${scene.answers ? clock.length.value : "?"}`;
});

addShortcut({ group: "The run", keys: ["Space"], does: "Play or pause" });
addShortcut({ group: "The run", keys: [","], does: "Step back", run: stepBack });
addShortcut({ group: "The run", keys: ["."], does: "Step forward", run: stepForward });
addShortcut({ group: "The run", keys: ["R"], does: "Roll again", run: () => clock.replay() });

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const free = target === document.body || (target instanceof HTMLElement && target.dataset.handle);
  if (event.key !== " " || !free || event.defaultPrevented) return;
  event.preventDefault();
  playOrPause();
});
