/** Mouse, pen and touch on a picture: drag a handle, click, pan, pinch and wheel. */

import { between, distance } from "./frame.js";

/** @typedef {import("./picture.js").Picture} Picture */

const REACH = { mouse: 16, finger: 28 };
const CLICK_SLOP = { mouse: 5, finger: 10 };
export const ZOOM_STEP = 1.6;
const WHEEL_PIXELS_PER_DOUBLING = 400;
const WHEEL_LINE_PIXELS = 30;
const WHEEL_REST_MS = 120;
// Below this width, relative to its position, a window holds too few floats to draw.
const NARROWEST = 1e-10;
const WIDEST = 1e100;

/**
 * Previews the ranges in which what was at pixel `from` lies at `to`, magnified by `factor`.
 * @param {Picture} picture @param {number[]} from @param {number[]} to @param {number} factor
 */
function shift(picture, from, to, factor) {
  const frame = picture.frame.value;
  if (!frame || !picture.navigation) return;
  const { left, top, width, height } = frame.window.box;
  // In perspective a pixel is no fixed share of the window, so the centre holds still.
  const shares = (/** @type {number[]} */ [x, y]) =>
    frame.turn ? [0.5, 0.5] : [(x - left) / width, 1 - (y - top) / height];
  const axes = picture.navigation.axes();
  const ranges = (picture.preview ?? frame.window.ranges).map(([low, high], axis) => {
    if (!axes.includes(axis)) return [low, high];
    const span = (high - low) / factor;
    const start = low + shares(from)[axis] * (high - low) - shares(to)[axis] * span;
    return [start, start + span];
  });
  const sound = (/** @type {number[]} */ [low, high]) =>
    high - low > NARROWEST * Math.max(Math.abs(low), NARROWEST) && high - low < WIDEST;
  if (!ranges.every(sound)) return;
  picture.preview = ranges;
  picture.replot();
}

/** @param {Picture} picture */
function commit(picture) {
  const ranges = picture.preview;
  picture.preview = null;
  if (!ranges) return;
  picture.awaited = ranges;
  picture.navigation?.commit(ranges);
}

/** @param {Picture} picture @param {number} factor @param {number[]} [about] A pixel; else the centre. */
export function zoom(picture, factor, about) {
  const box = picture.frame.value?.window.box;
  if (!box) return;
  const centre = about ?? [box.left + box.width / 2, box.top + box.height / 2];
  shift(picture, centre, centre, factor);
  commit(picture);
}

/** As a whole drag of the ground, which turns a surface. @param {Picture} picture @param {number[]} by In pixels. */
export function pan(picture, by) {
  const turn = picture.frame.value?.turn;
  if (turn) return turn(by);
  shift(picture, [0, 0], by, 1);
  commit(picture);
}

/** Offers a click to the layers, from the top. @param {Picture} picture @param {number[]} pixel */
export function clickAt(picture, pixel) {
  const frame = picture.frame.value;
  if (frame?.canPick(pixel)) picture.layers.findLast((layer) => layer.click?.(frame.pick(pixel)));
}

/** @param {MouseEvent} event */
const toolOf = (event) =>
  event instanceof PointerEvent && event.pointerType === "touch" ? "finger" : "mouse";

/** The handle within reach of the pointer; of two as near, the upper. @param {Picture} picture @param {MouseEvent} event */
function handleUnder(picture, event) {
  const frame = picture.frame.value;
  if (!frame) return undefined;
  let [nearest, reach] = [-1, REACH[toolOf(event)] * frame.scale];
  const { handles } = picture;
  handles.forEach((handle, index) => {
    const away = distance(frame.toPixel(handle.at), pixelOf(event));
    if (away <= reach) [nearest, reach] = [index, away];
  });
  return handles[nearest];
}

/** @param {MouseEvent} event */
const pixelOf = (event) => [event.offsetX, event.offsetY];

/** @param {Picture} picture */
export function listenForGestures(picture) {
  const { canvas } = picture;
  /** Where each pointer that is down was last seen. @type {Map<number, number[]>} */
  const pointers = new Map();
  /** @type {import("./handles.js").Handle | undefined} */
  let held;
  let moved = false;
  // The second click of a double click on empty ground must not remove what the first one made.
  let clickedGround = [false, false];
  let wheelTimer = 0;

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    picture.pointer.set(null);
    moved = pointers.size > 1;
    held = moved ? undefined : handleUnder(picture, event);
    clickedGround = [clickedGround[1], !held];
    held?.select?.();
  });

  /** @param {PointerEvent} event */
  function move(event) {
    const [before, now] = [pointers.get(event.pointerId), pixelOf(event)];
    const frame = picture.frame.value;
    if (!before || !frame) {
      canvas.style.cursor = handleUnder(picture, event) ? "grab" : "";
      picture.pointer.set(now);
      return;
    }
    moved ||= distance(before, now) > CLICK_SLOP[toolOf(event)];
    if (!moved || distance(before, now) === 0) return;
    canvas.style.cursor = "grabbing";
    pointers.set(event.pointerId, now);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (held) held.move(frame.pick(now));
    else if (!other && frame.turn) frame.turn([now[0] - before[0], now[1] - before[1]]);
    else if (!other) shift(picture, before, now, 1);
    else {
      const factor = distance(now, other) / distance(before, other);
      shift(picture, between(before, other, 0.5), between(now, other, 0.5), factor);
    }
  }
  canvas.addEventListener("pointermove", move);
  canvas.addEventListener("pointerleave", () => picture.pointer.set(null));
  // A `pointermove` waits for the next frame. With this one, the request for the path is off sooner.
  // compatibility: elsewhere `pointermove` does it alone.
  canvas.addEventListener("pointerrawupdate", (event) => {
    if (held && event instanceof PointerEvent) move(event);
  });

  /** @param {PointerEvent} event */
  function release(event) {
    if (!pointers.delete(event.pointerId) || pointers.size) return;
    canvas.style.cursor = "";
    // The browser cancels a touch that it takes for scrolling the page.
    const cancelled = event.type === "pointercancel";
    if (cancelled && picture.preview) {
      picture.preview = null;
      picture.replot();
    }
    commit(picture);
    if (!moved && !held && !cancelled) clickAt(picture, pixelOf(event));
  }
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);

  /** One finger on the ground may scroll the page. @param {TouchEvent} event */
  function holdPageStill(event) {
    const pinching = pointers.size > 1 && picture.navigation;
    if (event.cancelable && (held || pinching)) event.preventDefault();
  }
  canvas.addEventListener("touchmove", holdPageStill, { passive: false });

  canvas.addEventListener("dblclick", (event) => {
    if (!clickedGround[0]) handleUnder(picture, event)?.remove?.();
  });

  /** @param {WheelEvent} event */
  function turnWheel(event) {
    if (!picture.navigation || !picture.frame.value?.contains(pixelOf(event))) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? WHEEL_LINE_PIXELS : 1);
    shift(picture, pixelOf(event), pixelOf(event), 2 ** (-pixels / WHEEL_PIXELS_PER_DOUBLING));
    clearTimeout(wheelTimer);
    wheelTimer = window.setTimeout(() => commit(picture), WHEEL_REST_MS);
  }
  canvas.addEventListener("wheel", turnWheel, { passive: false });
}
