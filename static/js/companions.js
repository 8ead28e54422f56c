/** The figures beside the stage. Those for which there is no room wait behind a button. */

import { button } from "./controls.js";
import { byId, el } from "./dom.js";
import { insertInOrder } from "./panels.js";
import { subscribe, watch } from "./scene.js";

/**
 * @typedef {object} Companion
 * @property {HTMLElement} element One of the class "large" leaves no room for a figure after it.
 * @property {string} title
 * @property {number} order
 * @property {import("./scene.js").Dependency[]} on
 * @property {() => unknown} when
 */

const ROOM = 2;

/** @type {Companion[]} */
const all = [];
/** Those that were asked for last. They get room first. @type {Companion[]} */
let front = [];
/** @type {Companion[]} */
let wanted = [];
/** Each has one, which is shown while it waits. @type {Map<Companion, HTMLElement>} */
const buttons = new Map();
const waiting = el("div", {
  id: "waiting",
  role: "group",
  "aria-label": "More figures",
  hidden: true,
});
insertInOrder(byId("companions"), waiting, Number.MAX_SAFE_INTEGER);

function arrange() {
  const queue = [...new Set([...front, ...all])].filter((one) => one.when());
  const shown = queue.slice(0, queue[0]?.element.classList.contains("large") ? 1 : ROOM);
  for (const one of all) one.element.hidden = !shown.includes(one);
  for (const [one, control] of buttons)
    control.hidden = shown.includes(one) || !queue.includes(one);
  waiting.hidden = queue.length === shown.length;
}

// A switch that was just turned on must show something.
subscribe((changed, event) => {
  queueMicrotask(() => {
    const before = wanted;
    wanted = all.filter((one) => one.when());
    const fresh = wanted.filter((one) => !before.includes(one));
    if (changed.includes("panel") || changed.includes("function") || event === "openStep")
      front = [];
    else if (event === "choose" && fresh.length) front = fresh;
    else return;
    arrange();
  });
});

/** Puts a figure beside the stage while `when` holds. @param {Companion} companion */
export function addCompanion(companion) {
  const { element, title, order, on } = companion;
  all.push(companion);
  all.sort((a, b) => a.order - b.order);
  insertInOrder(byId("companions"), element, order);
  const bringForward = () => {
    front = [companion, ...front];
    arrange();
    [...buttons.values()].find((control) => !control.hidden)?.focus();
  };
  const control = button(title, bringForward, { class: "quiet", title: "Show this figure" });
  buttons.set(companion, control);
  insertInOrder(waiting, control, order);
  watch(on, () => {
    wanted = wanted.filter((one) => one.when());
    arrange();
  });
  arrange();
}
