/** The button that undoes panning and zooming. */

import { exampleNamed } from "../catalogue.js";
import { iconButton } from "../controls.js";
import { scene, update } from "../scene.js";
import { stageTools } from "../stage.js";

function reframe() {
  if (scene.slice?.path) update({ slice: { path: scene.slice.path } });
  else update({ domain: exampleNamed(scene.example)?.domain ?? null });
}

stageTools.append(iconButton("Frame the function", "frame", reframe));
