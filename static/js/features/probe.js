/** The value and the gradient of f under the pointer. */

import { follow } from "../api.js";
import { el, fill } from "../dom.js";
import { clamp, formatNumber, formatPoint } from "../format.js";
import { view } from "../landscape.js";
import { scene } from "../scene.js";
import { stage } from "../stage.js";

const OFFSET = 18;

const readout = el("dl", { id: "probe", class: "plate", "aria-hidden": "true", hidden: true });
stage.element.append(readout);

/** @param {number[]} pixel */
function moveTo([x, y]) {
  const { clientWidth, clientHeight } = stage.element;
  const { offsetWidth: width, offsetHeight: height } = readout;
  const left = x + OFFSET + width > clientWidth ? x - OFFSET - width : x + OFFSET;
  const top = y + OFFSET + height > clientHeight ? y - OFFSET - height : y + OFFSET;
  readout.style.translate = `${clamp(left, 0, clientWidth)}px ${clamp(top, 0, clientHeight)}px`;
}

function hide() {
  readout.hidden = true;
}

stage.pointer.subscribe((pixel) => (pixel ? moveTo(pixel) : hide()));

follow(
  [stage.pointer, stage.frame, "answers"],
  async (ask) => {
    const [pixel, frame, shown] = [stage.pointer.value, stage.frame.value, view.value];
    if (!pixel || !shown || !scene.answers || !frame?.canPick(pixel)) return hide();
    const point = shown.lift(frame.pick(pixel));
    const reply = await ask("evaluate", { ...shown.subject, points: [point], hessians: false });
    if (!stage.pointer.value) return;
    const [[value], [gradient]] = [reply.values, reply.gradients];
    const sloped = value !== null && gradient.every(Number.isFinite);
    const rows = [
      [shown.dimension > 2 ? "at" : shown.names.join(", "), formatPoint(point, 6)],
      ["f", formatNumber(value)],
      [shown.dimension === 1 ? "f′" : "∇f", sloped ? formatPoint(gradient, 3) : "undefined"],
    ];
    fill(readout, ...rows.flatMap(([name, text]) => [el("dt", {}, name), el("dd", {}, text)]));
    readout.hidden = false;
    moveTo(stage.pointer.value);
  },
  // The landscape's own request reports a bad formula.
  hide,
);
