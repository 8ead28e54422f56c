/** The window as numbers, and the button that undoes panning and zooming. */

import { exampleNamed } from "../catalogue.js";
import { fold, iconButton } from "../controls.js";
import { addSection } from "../panels.js";
import { dispatch, scene } from "../scene.js";
import { stageTools } from "../stage.js";
import { intervalRows } from "../variable-boxes.js";

const reframe = () => dispatch("reframe", exampleNamed(scene.example)?.domain ?? null);
stageTools.append(iconButton("Frame the function", "frame", reframe));

// A verdict on convexity is about the window, so that panel has the boxes too.
for (const panel of ["descend", "convexity"]) {
  const rows = intervalRows({
    labels: ["Window's least", "Window's greatest"],
    get: (variable) => scene.domain?.[variable],
    set(variable, side, value) {
      const domain = scene.domain?.with(variable, scene.domain[variable].with(side, value));
      if (domain) dispatch("choose", { domain });
    },
    on: ["domain"],
  });
  addSection(panel, 88, fold("Window", rows)).classList.add("folds");
}
