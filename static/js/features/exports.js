/** The Share menu's files and code. */

import { complaint, Refusal, request } from "../api.js";
import { clock } from "../clock.js";
import { ballName } from "../endings.js";
import { exporting } from "../exports/filming.js";
import { gifFile } from "../exports/gif.js";
import { replayFile } from "../exports/replay.js";
import { pngFile, svgFile } from "../exports/still.js";
import { requestFor } from "../runs.js";
import { scene } from "../scene.js";
import { copy, download, toast } from "../share/handing.js";
import { addShareGroup } from "../share/menu.js";
import { ballsShown } from "../shown.js";
import { stage } from "../stage.js";

const NEEDS_PICTURE = { on: [stage.frame], when: () => stage.frame.value };
const NEEDS_MOTION = {
  on: [stage.frame, clock.length, ballsShown, "experiment"],
  when: () =>
    stage.frame.value && clock.length.value && stage.layers.some(({ on }) => on.includes(clock)),
};
const NEEDS_BALL = { on: ["balls", "selected"], when: () => scene.balls[scene.selected] };

/** @param {unknown} error */
function showRefusal(error) {
  if (!(error instanceof Refusal)) throw error;
  complaint.set(error);
}

/** @param {string} label @param {string} name @param {() => Promise<Blob | null>} make */
function fileItem(label, name, make) {
  /** @param {Blob | null} file */
  const save = (file) => (file ? download(name, file) : toast("Stopped. Nothing was saved."));
  async function run() {
    exporting.set(true);
    await make()
      .then(save, showRefusal)
      .finally(() => exporting.set(false));
  }
  return { label, run };
}

/** @param {string} title */
function codeItem(title) {
  async function copyCode() {
    const note = `It repeats the run of ${ballName(scene.balls[scene.selected], scene.selected)}.`;
    const reply = request("code", {
      ...requestFor(scene.selected),
      domain: scene.domain,
      language: title.toLowerCase(),
      server: new URL(".", document.baseURI).href,
    });
    await copy(
      `${title} code`,
      reply.then(({ code }) => code),
      note,
    );
  }
  return { label: `Copy as ${title}`, run: () => copyCode().catch(showRefusal), ...NEEDS_BALL };
}

const stepsFile = () => request("trajectory", { ...requestFor(scene.selected), format: "csv" });

addShareGroup("Download", 30, [
  { ...fileItem("Picture (PNG)", "descent.png", pngFile), ...NEEDS_PICTURE },
  { ...fileItem("Picture (SVG)", "descent.svg", svgFile), ...NEEDS_PICTURE },
  { ...fileItem("Animation (GIF)", "descent.gif", gifFile), ...NEEDS_MOTION },
  { ...fileItem("Offline replay (HTML)", "descent.html", replayFile), ...NEEDS_MOTION },
  { ...fileItem("Steps (CSV)", "trajectory.csv", stepsFile), ...NEEDS_BALL },
]);

addShareGroup("Code", 40, ["curl", "Python", "PyTorch"].map(codeItem));
