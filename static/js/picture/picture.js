/** A picture: Plotly draws what holds still, and layers draw what moves on a canvas over it. */

import { el } from "../dom.js";
import { watch } from "../scene.js";
import { oncePerFrame, signal } from "../signal.js";
import { colour, theme, typeface } from "../theme.js";
import { Crosshair } from "./crosshair.js";
import { Frame } from "./frame.js";
import { listenForGestures } from "./gestures.js";
import { Ghost } from "./ghost.js";
import { HandleButtons } from "./handles.js";
import { canvasPainter } from "./painter.js";
import { plotlyLoaded, sketch } from "./plotly.js";
import { ReliefFrame } from "./relief.js";
import { placeLabels } from "./shapes.js";

/**
 * @typedef {object} Plot What Plotly draws.
 * @property {number[][]} ranges Horizontal and vertical; powers of ten on a log axis.
 * @property {string[]} titles Plain text.
 * @property {any[]} [traces]
 * @property {boolean} [equal] One scale on both axes.
 * @property {boolean} [slow] A pan or zoom moves a copy of the traces instead of drawing them again.
 * @property {object[]} [axes] Further Plotly settings for each axis.
 * @property {import("./relief.js").Relief} [relief] Shows the traces in 3-D, with a third title.
 *
 * @typedef {object} Layer
 * @property {number} order Higher is drawn later.
 * @property {import("../scene.js").Dependency[]} on When to redraw.
 * @property {() => unknown} [when]
 * @property {string} [flat] Names a layer that cannot lie on a surface, and is left out in 3-D.
 * @property {(paint: import("./painter.js").Painter, frame: Frame,
 *   label: (label: import("./shapes.js").Label) => void) => void} [draw]
 * @property {(frame: Frame) => import("./handles.js").Handle[]} [handles]
 * @property {(at: number[]) => unknown} [click] Truthy if it took the click.
 */

// The default configuration has a button that uploads the chart.
const PLOTLY_CONFIG = { displayModeBar: false, showSendToCloud: false };
const MARGIN = { left: 58, right: 12, top: 10, bottom: 44 };

// Without it, −2×10²³ loses its sign.
const LONG_TICK_ROOM = 34;

/** @param {Plot} plot */
const hasLongTicks = ({ ranges: [, [low, high]], relief }) =>
  !relief && (Math.max(-low, high) >= 1e4 || high - low < 0.05);

/** Plotly reads a subset of HTML in its labels. @param {string} text */
export const plotlyText = (text) => el("span", {}, text).innerHTML;

export class Picture {
  /** @type {Layer[]} */
  #layers = [];
  #face = typeface();
  #stale = true;
  /** The pixels of the lines that Plotly draws. @type {number[][]} */
  #curve = [];
  #ghost = new Ghost();
  #buttons;
  /** Null until there is a plot and room to show it. */
  frame = signal(/** @type {Frame | null} */ (null));
  /** The ranges that a pan or zoom in progress has reached. @type {number[][] | null} */
  preview = null;
  /** Where it ended, until the plot for those ranges arrives. @type {number[][] | null} */
  awaited = null;
  /** Set this to allow pan and zoom along `axes()`.
   * @type {{axes(): number[], commit(ranges: number[][]): void} | null} */
  navigation = null;
  /** The room for ticks and titles around the frame, before scaling. */
  margin = MARGIN;
  plotElement = el("div", { class: "plot", "aria-hidden": "true" });
  canvas = el("canvas", { role: "img" });

  /**
   * @param {string} description For screen readers.
   * @param {import("../scene.js").Dependency[]} on When to call `plot` again.
   * @param {() => Plot | null} plot Not called while the picture is hidden.
   */
  constructor(description, on, plot) {
    this.plot = plot;
    this.#buttons = new HandleButtons(this, new Crosshair(this, description));
    this.canvas.setAttribute("aria-label", description);
    const parts = [this.plotElement, this.#ghost.element, this.canvas, this.#buttons.element];
    this.element = el("div", { class: "picture" }, ...parts);
    watch(on, () => {
      this.awaited = null;
    });
    watch([...on, theme, plotlyLoaded], this.replot);
    new ResizeObserver(this.replot).observe(this.element);
    listenForGestures(this);
  }

  /** @param {Layer} layer */
  addLayer(layer) {
    this.#layers = [...this.#layers, layer].sort((a, b) => a.order - b.order);
    watch(layer.on, this.redraw);
    this.redraw();
  }

  get #wanted() {
    return this.#layers.filter((layer) => !layer.when || layer.when());
  }

  /** The layers on show, lowest first. */
  get layers() {
    return this.#wanted.filter((layer) => !(layer.flat && this.frame.value?.turn));
  }

  /** The names of the layers that 3-D leaves out. */
  get flatLayers() {
    return [...new Set(this.#wanted.flatMap((layer) => layer.flat ?? []))];
  }

  get handles() {
    const frame = this.frame.value;
    return frame ? this.layers.flatMap((layer) => layer.handles?.(frame) ?? []) : [];
  }

  /** Draws every layer with any painter. @param {import("./painter.js").Painter} paint */
  paint(paint) {
    const frame = this.frame.value;
    if (!frame) return;
    /** @type {import("./shapes.js").Label[]} */
    const labels = [];
    paint.clip(frame.box, () => {
      for (const layer of this.layers) layer.draw?.(paint, frame, (label) => labels.unshift(label));
    });
    placeLabels(paint, frame, labels, this.#curve);
  }

  replot = () => {
    this.#stale = true;
    this.redraw();
  };

  redraw = oncePerFrame(() => {
    if (this.#stale) this.#layOut();
    const context = this.canvas.getContext("2d");
    if (!context) return;
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    const paint = canvasPainter(context, this.#face);
    if (!plotlyLoaded.value && this.frame.value) {
      sketch(paint, this.frame.value, this.plot()?.traces ?? []);
    }
    this.paint(paint);
    this.#buttons.show(this.handles);
  });

  #layOut() {
    this.#stale = false;
    const { clientWidth: width, clientHeight: height } = this.element;
    this.#face = typeface();
    const { scale } = this.#face;
    const room = {
      left: Math.round(MARGIN.left * scale),
      top: Math.round(MARGIN.top * scale),
      width: Math.round(width - (MARGIN.left + MARGIN.right) * scale),
      height: Math.round(height - (MARGIN.top + MARGIN.bottom) * scale),
    };
    const plot = room.width > 10 && room.height > 10 ? this.plot() : null;
    const extra = plot && hasLongTicks(plot) ? Math.min(LONG_TICK_ROOM, room.width / 2 / scale) : 0;
    this.margin = { ...MARGIN, left: MARGIN.left + extra };
    room.left += Math.round(extra * scale);
    room.width -= Math.round(extra * scale);
    this.plotElement.hidden = !plot;
    if (!plot) return this.frame.set(null);
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    this.#curve = [];
    if (plot.relief) return this.#layOutRelief(plot, plot.relief, room, width, height);
    const moved = this.preview ?? this.awaited;
    const frame = new Frame(moved ?? plot.ranges, room, { equal: plot.equal, ...this.#face });
    this.#curve = (plot.traces ?? [])
      .filter(({ mode }) => mode === "lines")
      .flatMap(({ x, y }) => [...x].map((at, k) => frame.toPixel([at, y[k] ?? NaN])));
    const before = moved && plot.slow ? this.frame.value : null;
    if (before) this.#ghost.show(this.plotElement, before, frame);
    else this.#ghost.hide();
    const config = { ...PLOTLY_CONFIG, staticPlot: true };
    window.Plotly?.react(
      this.plotElement,
      (!before && plot.traces) || [],
      this.#layout(plot, frame, width, height),
      config,
    );
    this.frame.set(frame);
  }

  /** @param {Plot} plot @param {import("./relief.js").Relief} relief
   * @param {import("./painter.js").Box} room @param {number} width @param {number} height */
  #layOutRelief(plot, relief, room, width, height) {
    const ground = new Frame(plot.ranges, room, this.#face);
    const frame = new ReliefFrame(ground, { left: 0, top: 0, width, height }, relief);
    const { xaxis, yaxis, ...layout } = this.#layout(plot, frame, width, height);
    const axes = plot.titles.map((title) => ({
      title: { text: plotlyText(title), font: xaxis.title.font },
      ...{
        gridcolor: colour("rule"),
        zeroline: false,
        nticks: 6,
        tickangle: 0,
        exponentformat: "power",
      },
    }));
    this.#ghost.hide();
    // A static scene is drawn only on export. The canvas over this one takes every gesture.
    const scene = /** @type {any} */ (frame.scene(axes));
    window.Plotly?.react(this.plotElement, plot.traces ?? [], { ...layout, scene }, PLOTLY_CONFIG);
    this.frame.set(frame);
  }

  /** Fixed margins and ranges are what let `Frame` agree with Plotly to the pixel.
   * @param {Plot} plot @param {Frame} frame @param {number} width @param {number} height */
  #layout(plot, { box, ranges, scale }, width, height) {
    const [xaxis, yaxis] = [0, 1].map((axis) => ({
      range: [...ranges[axis]],
      title: { text: plotlyText(plot.titles[axis]), standoff: 6, font: { color: colour("ink") } },
      gridcolor: colour("grid"),
      zerolinecolor: colour("rule"),
      linecolor: colour("rule"),
      showline: true,
      ticks: /** @type {const} */ ("outside"),
      ticklen: 4,
      tickcolor: colour("rule"),
      nticks: Math.max(4, Math.round([box.width / 80, box.height / 50][axis] / scale)),
      exponentformat: /** @type {const} */ ("power"),
      ...plot.axes?.[axis],
    }));
    const [r, b] = [width - box.left - box.width, height - box.top - box.height];
    return {
      ...{ width, height, xaxis, yaxis, showlegend: false },
      margin: { l: box.left, t: box.top, r, b, autoexpand: false },
      font: { family: this.#face.family, size: 14 * scale, color: colour("muted") },
      paper_bgcolor: colour("paper"),
      plot_bgcolor: colour("paper"),
    };
  }
}

/** A picture or table under a heading, to go beside the stage. @param {import("../dom.js").Child} caption @param {HTMLElement} body */
export const figure = (caption, body) => el("figure", {}, el("figcaption", {}, caption), body);
