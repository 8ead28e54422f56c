/** Full screen, with large type and only the controls in use. */

import { button } from "../controls.js";
import { byId, el, fill, icon } from "../dom.js";
import { addTool } from "../panels.js";
import { toast } from "../share/handing.js";
import { addShortcut } from "../shortcuts.js";

const SCREEN_ICON = "M3 5h18v11H3zM12 16v4M8 20h8";
const SHRINK_ICON = "M9 4v5H4M15 4v5h5M20 15h-5v5M4 15h5v5";
const IDLE =
  "details:not([open]), #panel-descend :is(.toggle:not(:has(:checked)), section > .hint)";

const root = document.documentElement;
const presenting = () => root.hasAttribute("data-presenting");

/** Decided once, so that a switch does not vanish under the pointer that turns it off. */
function markIdleControls() {
  const panels = byId("panels");
  for (const element of panels.querySelectorAll("[data-idle]"))
    element.removeAttribute("data-idle");
  for (const element of panels.querySelectorAll(IDLE)) element.setAttribute("data-idle", "");
}

/** @param {boolean} on */
function present(on) {
  root.toggleAttribute("data-presenting", on);
  tool.title = on ? "Stop presenting" : "Present";
  fill(tool, icon(on ? SHRINK_ICON : SCREEN_ICON), el("span", {}, tool.title));
  tool.classList.toggle("primary", !on);
  if (on) {
    markIdleControls();
    // Space should now play the run, not press this button again.
    tool.blur();
    toast("Press Esc to stop presenting, or ? for the keys.");
    // compatibility: where full screen is missing or refused, the window is filled instead.
    root.requestFullscreen?.().catch(() => {});
  } else if (document.fullscreenElement) document.exitFullscreen();
}

const toggle = () => present(!presenting());
const tool = button("", toggle, { id: "present", class: "with-icon" });
addTool(tool, 95);
present(false);

document.addEventListener("fullscreenchange", () => document.fullscreenElement || present(false));
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || !presenting()) return;
  if (!document.querySelector("dialog[open]")) present(false);
});

addShortcut({ group: "Presenting", keys: ["F"], does: "Present in full screen", run: toggle });
addShortcut({
  group: "Presenting",
  keys: ["1", "2", "3", "4", "5"],
  does: "Choose a panel",
  run: (index) => byId("tabs").querySelectorAll("button")[index]?.click(),
});
