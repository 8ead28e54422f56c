/** The Share menu at the top right. */

import { button, showWhen } from "../controls.js";
import { el, icon, isShown } from "../dom.js";
import { addTool, insertInOrder } from "../panels.js";

const SHARE_ICON = "M12 15V4M8 8l4-4 4 4M5 13v7h14v-7";

const menu = el("div", { id: "share-menu", hidden: true, role: "group", "aria-label": "Share" });
const opener = el(
  "button",
  { type: "button", id: "share", class: "with-icon", "aria-expanded": "false" },
  icon(SHARE_ICON),
  el("span", {}, "Share"),
);
const holder = el("div", {}, opener, menu);
addTool(holder, 90);

function open() {
  const { bottom, right } = opener.getBoundingClientRect();
  menu.style.setProperty("--below", `${bottom}px`);
  menu.style.right = `${document.documentElement.clientWidth - right}px`;
  menu.hidden = false;
  opener.setAttribute("aria-expanded", "true");
  menu.querySelector("button")?.focus();
}

function close() {
  if (menu.contains(document.activeElement)) opener.focus();
  menu.hidden = true;
  opener.setAttribute("aria-expanded", "false");
}

opener.addEventListener("click", () => (menu.hidden ? open() : close()));

for (const type of ["pointerdown", "focusin"]) {
  document.addEventListener(type, (event) => {
    if (!menu.hidden && !event.composedPath().includes(holder)) close();
  });
}

/** Escape undoes one thing at a time, and the menu is on top. @param {KeyboardEvent} event */
function closeOnEscape(event) {
  if (event.key !== "Escape" || menu.hidden) return;
  event.stopImmediatePropagation();
  close();
}
window.addEventListener("keydown", closeOnEscape, true);

menu.addEventListener("keydown", (event) => {
  const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!direction) return;
  event.preventDefault();
  const items = [...menu.querySelectorAll("button")].filter(isShown);
  const current = items.indexOf(/** @type {HTMLButtonElement} */ (event.target));
  items.at((current + direction) % items.length)?.focus();
});

/**
 * Adds a titled group to the menu.
 * @param {string} title
 * @param {number} order
 * @param {{label: string, run: () => unknown, on?: import("../scene.js").Dependency[], when?: () => unknown}[]} items
 *   The menu closes before `run`. An item is shown while `when` holds.
 */
export function addShareGroup(title, order, items) {
  const buttons = items.map(({ label, run, on = [], when = () => true }) =>
    showWhen(
      on,
      when,
      button(label, () => {
        close();
        run();
      }),
    ),
  );
  const heading = el("p", { "aria-hidden": "true" }, title);
  const group = el("div", { role: "group", "aria-label": title }, heading, ...buttons);
  insertInOrder(menu, group, order);
  return group;
}
