/** The main picture: the landscape, on which features add their layers. */

import { iconButton } from "./controls.js";
import { byId, el } from "./dom.js";
import { view } from "./landscape.js";
import { ZOOM_STEP, zoom } from "./picture/gestures.js";
import { Picture } from "./picture/picture.js";
import { dispatch, scene } from "./scene.js";
import { showsSurface, surfacePlot } from "./surface.js";
import { colour, colourScale, typeface } from "./theme.js";

/** The colours of low and high ground, as a Plotly colour scale. */
export const groundColours = () => colourScale(["ground-low", "ground-middle", "ground-high"]);

/** @param {any} reply */
function curveTrace({ axes, values }) {
  const line = { color: colour("curve"), width: 3.5 * typeface().scale, simplify: false };
  return { type: "scatter", mode: "lines", x: axes[0], y: values, line };
}

/** `heights` counts the levels below each value, so equal steps of it follow the data. @param {any} reply */
export function contourTrace({ axes, heights, levels }) {
  return {
    ...{ type: "contour", x: axes[0], y: axes[1], z: heights, zmin: 0, zmax: levels.length + 1 },
    contours: { start: 1, end: Math.max(1, levels.length), size: 1 },
    line: { color: colour("contour"), width: 1, smoothing: 0 },
    colorscale: groundColours(),
    autocontour: false,
    showscale: false,
  };
}

/** @returns {import("./picture/picture.js").Plot | null} */
function plot() {
  if (!view.value) return null;
  if (showsSurface(view.value)) return surfacePlot(view.value);
  const { reply, names, dimension, shown, ranges } = view.value;
  if (dimension === 1) {
    return { ranges, titles: [names[0], `f(${names[0]})`], traces: [curveTrace(reply)] };
  }
  const titles = shown?.map((index) => names[index]) ?? ["along the path", "across the path"];
  const axis = { showgrid: false, zeroline: false };
  return {
    ranges,
    titles,
    traces: [contourTrace(reply)],
    equal: true,
    slow: true,
    axes: [axis, axis],
  };
}

export const stage = new Picture("The function's landscape", [view, "surface", "camera"], plot);

stage.navigation = {
  axes: () => (view.value?.dimension === 1 ? [0] : [0, 1]),
  commit(ranges) {
    const shown = view.value?.shown;
    if (!shown) return dispatch("choose", { slice: { ...scene.slice, window: ranges } });
    dispatch("choose", {
      domain: scene.domain?.map((side, index) => ranges[shown.indexOf(index)] ?? side),
    });
  },
};

/**
 * Adds a layer whose functions also get the `View`, and run only once there is one.
 * @param {Pick<import("./picture/picture.js").Layer, "order" | "on" | "when" | "flat"> &
 *   {draw?: (paint: import("./picture/painter.js").Painter, frame: import("./picture/frame.js").Frame,
 *     view: import("./landscape.js").View, label: (label: import("./picture/shapes.js").Label) => void) => void,
 *   handles?: (view: import("./landscape.js").View) => import("./picture/handles.js").Handle[],
 *   click?: (point: number[]) => unknown}} layer `click` gets a point of the function.
 */
export function addStageLayer({ draw, handles, click, ...layer }) {
  stage.addLayer({
    ...layer,
    draw: (paint, frame, label) => view.value && draw?.(paint, frame, view.value, label),
    handles: () => (view.value && handles?.(view.value)) ?? [],
    click: (at) => view.value && click?.(view.value.lift(at)),
  });
}

/** The buttons in the stage's corner. */
export const stageTools = el(
  "div",
  { class: "stage-tools" },
  iconButton("Zoom in", "plus", () => zoom(stage, ZOOM_STEP)),
  iconButton("Zoom out", "minus", () => zoom(stage, 1 / ZOOM_STEP)),
);

byId("stage").append(stage.element, stageTools);
