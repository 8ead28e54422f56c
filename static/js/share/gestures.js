/** Tells where one gesture ends and the next begins: a drag, a click, a typed value, a held key. */

const PAUSE_MS = 700;

let last = { target: /** @type {EventTarget | null} */ (null), time: 0 };
let pressed = false;

/** @param {Event} event */
function continues(event) {
  const { type, target, timeStamp } = event;
  if (event instanceof PointerEvent && type === "pointerdown") return !event.isPrimary;
  // A click with no press before it comes from a keyboard or a screen reader.
  if (event instanceof MouseEvent && type === "click") return event.detail > 0;
  if (target !== last.target || type === "drop" || target instanceof HTMLSelectElement)
    return false;
  if (target instanceof HTMLInputElement && target.type === "text") return true;
  if (event instanceof KeyboardEvent && !event.repeat) {
    const nudges = target instanceof HTMLElement && target.matches("input, [data-handle]");
    if (!nudges || !event.key.startsWith("Arrow")) return false;
  }
  return pressed || timeStamp - last.time < PAUSE_MS;
}

/** @type {Set<() => void>} */
const listeners = new Set();

/** Calls `listener` before anything else hears of a new gesture. @param {() => void} listener */
export function onGesture(listener) {
  listeners.add(listener);
}

/** @param {Event} event */
function hear(event) {
  if (!continues(event)) for (const listener of listeners) listener();
  if (event.type === "pointerdown") pressed = true;
  last = { target: event.target, time: event.timeStamp };
}

function release() {
  pressed = false;
}

const EARLY = { capture: true, passive: true };
for (const type of ["pointerdown", "click", "keydown", "input", "wheel", "drop"]) {
  addEventListener(type, hear, EARLY);
}
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, release, EARLY);
