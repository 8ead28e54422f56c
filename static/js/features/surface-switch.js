/** The 3-D switch, and the buttons that turn the surface without a drag. */

import { working } from "../api.js";
import { iconButton, showWhen, toggle } from "../controls.js";
import { el } from "../dom.js";
import { view } from "../landscape.js";
import { render, scene, subscribe } from "../scene.js";
import { addPlate, stage } from "../stage.js";
import { hasWebGL, moveCamera, showsSurface } from "../surface.js";

const DEGREES = 15;
const SHOWN = [view, "surface"];

const turners = el(
  "div",
  { id: "surface-tools" },
  iconButton("Turn left", "back", () => moveCamera(DEGREES, 0)),
  iconButton("Turn right", "forward", () => moveCamera(-DEGREES, 0)),
  iconButton("Look from higher", "M6 15l6-6 6 6", () => moveCamera(0, DEGREES)),
  iconButton("Look from lower", "M6 9l6 6 6-6", () => moveCamera(0, -DEGREES)),
);
const note = el("p", { id: "surface-note", role: "status" });
const choice = toggle("3-D", "surface");
stage.tools.prepend(showWhen([view], () => view.value?.dimension === 2, choice));
addPlate(showWhen(SHOWN, () => showsSurface(view.value), turners));
addPlate(note);

function noteText() {
  if (!scene.surface || view.value?.dimension !== 2) return "";
  if (!hasWebGL()) return "This browser has no WebGL, which 3-D needs. These are the contours.";
  const missing = stage.flatLayers;
  return missing.length
    ? `Switch 3-D off to see ${new Intl.ListFormat("en").format(missing)}.`
    : "";
}

function showNote() {
  const text = noteText();
  if (note.textContent !== text) note.textContent = text;
}
render([view, working], showNote);
subscribe(showNote);
