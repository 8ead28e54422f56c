/** The switch between light and dark. It is the reader's choice, so no link holds it. */

import { iconButton } from "../controls.js";
import { fill, icon } from "../dom.js";
import { addTool } from "../panels.js";
import { recall, remember } from "../preferences.js";
import { render } from "../scene.js";
import { addShortcut } from "../shortcuts.js";
import { systemIsDark, theme } from "../theme.js";

const ICONS = {
  dark: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  light:
    "M12 8.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7M12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2M5.3 5.3l1.4 1.4M17.3 17.3l1.4 1.4M5.3 18.7l1.4-1.4M17.3 6.7l1.4-1.4",
};

const { dataset } = document.documentElement;
const system = () => (systemIsDark.matches ? "dark" : "light");
const other = () => ((dataset.theme ?? system()) === "dark" ? "light" : "dark");

/** Switching back to the system's theme follows the system again. */
function switchTheme() {
  const next = other();
  dataset.theme = next;
  remember("theme", next === system() ? null : next);
}

const wanted = new URLSearchParams(location.search).get("theme") ?? recall("theme");
if (wanted === "light" || wanted === "dark") dataset.theme = wanted;

const tool = iconButton("", "", switchTheme);
render([theme], () => {
  tool.title = `Switch to the ${other()} theme`;
  tool.setAttribute("aria-label", tool.title);
  fill(tool, icon(ICONS[other()]));
});
addTool(tool, 70);
addShortcut({ group: "Presenting", keys: ["T"], does: "Light or dark", run: switchTheme });
