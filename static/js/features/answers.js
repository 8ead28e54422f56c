/** The switch that hides the answers, so that a class can predict them. */

import { clock } from "../clock.js";
import { iconButton } from "../controls.js";
import { fill, icon } from "../dom.js";
import { addTool } from "../panels.js";
import { dispatch, render, scene } from "../scene.js";
import { addShortcut } from "../shortcuts.js";

const EYE = "M2.5 12c4.5-8.5 14.5-8.5 19 0-4.5 8.5-14.5 8.5-19 0M12 10a2 2 0 1 0 .01 0";
const CROSSED_EYE = `${EYE}M4 20L20 4`;

function flip() {
  dispatch("choose", { answers: !scene.answers });
  // A path that is already drawn would give the ending away.
  if (scene.answers) clock.replay();
  else clock.seek(0);
}

addShortcut({ group: "A lesson", keys: ["H"], does: "Hide or show the answers", run: flip });

const tool = iconButton("Hide the answers", EYE, flip);
tool.id = "answers-switch";
addTool(tool, 15);
render(["answers"], () => {
  tool.setAttribute("aria-pressed", String(!scene.answers));
  tool.title = scene.answers ? "Hide the answers" : "Reveal the answers";
  fill(tool, icon(scene.answers ? EYE : CROSSED_EYE));
});
