/** The button that undoes panning and zooming. */

import { exampleNamed } from "../catalogue.js";
import { iconButton } from "../controls.js";
import { dispatch, scene } from "../scene.js";
import { stageTools } from "../stage.js";

const reframe = () => dispatch("reframe", exampleNamed(scene.example)?.domain ?? null);

stageTools.append(iconButton("Frame the function", "frame", reframe));
