/** The list of keys, under "?". */

import { iconButton, toggle } from "../controls.js";
import { el } from "../dom.js";
import { addTool } from "../panels.js";
import { openDialog } from "../share/handing.js";
import { addShortcut, GROUPS, shortcuts, singleKeys } from "../shortcuts.js";

const TITLE = "Keyboard shortcuts";
const QUESTION_ICON = "M8.5 9a3.5 3.5 0 1 1 5.4 2.9c-1.2.8-1.9 1.4-1.9 2.8M12 19v.1";

/** @type {[import("../shortcuts.js").Shortcut["group"], string[], string][]} */
const HEARD_ELSEWHERE = [
  ["A lesson", ["Page Down", "→"], "Next"],
  ["A lesson", ["Page Up", "←"], "Back"],
  ["The picture", ["Tab"], "Reach the pointer, a ball or a chord's end"],
  ["The picture", ["←", "↑", "↓", "→"], "Move it, further with Shift"],
  ["The picture", ["Enter"], "Click at the pointer"],
  ["The picture", ["+", "−"], "Zoom at the pointer; push an edge to pan"],
  ["The picture", ["Delete"], "Remove the ball"],
];
for (const [group, keys, does] of HEARD_ELSEWHERE) addShortcut({ group, keys, does });

/** @param {string} group */
function listOf(group) {
  const rows = shortcuts
    .filter((one) => one.group === group)
    .flatMap(({ keys, does }) => [
      el("dt", {}, ...keys.map((key) => el("kbd", {}, key))),
      el("dd", {}, does),
    ]);
  return el("section", {}, el("h3", {}, group), el("dl", {}, ...rows));
}

const singleKeysSwitch = toggle("Use letters, digits and signs as shortcuts", {
  get: () => singleKeys.value,
  set: singleKeys.set,
  on: [singleKeys],
});

function showKeys() {
  openDialog(
    TITLE,
    el("div", { class: "columns" }, ...GROUPS.map(listOf)),
    singleKeysSwitch,
    el("p", { class: "hint" }, "The browser's Back and Forward undo and redo."),
  ).classList.add("keys");
}

addShortcut({ group: "Presenting", keys: ["?"], does: "This list", run: showKeys });
const tool = iconButton(TITLE, QUESTION_ICON, showKeys);
addTool(tool, 60);
