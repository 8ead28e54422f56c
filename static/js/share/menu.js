/** The Share menu at the top right. */

import { button, showWhen } from "../controls.js";
import { el, icon } from "../dom.js";
import { addTool, insertInOrder } from "../panels.js";

const SHARE_ICON = "M12 15V4M8 8l4-4 4 4M5 13v7h14v-7";

const menu = el("div", { id: "share-menu", popover: true, role: "group", "aria-label": "Share" });
const opener = el(
  "button",
  { type: "button", id: "share", class: "with-icon", popovertarget: menu.id },
  icon(SHARE_ICON),
  el("span", {}, "Share"),
);
addTool(el("div", {}, opener, menu), 90);

menu.addEventListener("beforetoggle", () => {
  const { bottom, right } = opener.getBoundingClientRect();
  menu.style.setProperty("--below", `${bottom}px`);
  menu.style.right = `${document.documentElement.clientWidth - right}px`;
});

menu.addEventListener("toggle", () => {
  if (menu.matches(":popover-open")) menu.querySelector("button")?.focus();
});

menu.addEventListener("keydown", (event) => {
  const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!direction) return;
  event.preventDefault();
  const items = [...menu.querySelectorAll("button")].filter((item) => item.checkVisibility());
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
        menu.hidePopover();
        run();
      }),
    ),
  );
  const heading = el("p", { "aria-hidden": "true" }, title);
  const group = el("div", { role: "group", "aria-label": title }, heading, ...buttons);
  insertInOrder(menu, group, order);
  return group;
}
