/** The page inside another: `?embed`, and the code that asks for it. */

import { local, menu, toggle } from "../controls.js";
import { byId, el, fill, icon } from "../dom.js";
import { render } from "../scene.js";
import { copyBox, openDialog } from "./handing.js";
import { ONLY_HERE, onThisComputer } from "./room.js";

const OPEN_ICON = "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6";
const OPEN = "Open in Descent Lab";

/** @param {string} link @param {boolean} controls @param {string} theme */
function iframeCode(link, controls, theme) {
  const source = new URL(link);
  source.searchParams.set("embed", controls ? "controls" : "picture");
  if (theme) source.searchParams.set("theme", theme);
  const attributes = { title: "Descent Lab", width: "100%", height: 560, style: "border: 0" };
  return el("iframe", { src: source, ...attributes, loading: "lazy" }).outerHTML;
}

/** @param {string} link */
export function showEmbedCode(link) {
  const [controls, theme] = [local(true), local("light")];
  const code = el("div");
  const dialog = [
    el("p", {}, "Paste this into a slide or a course page, where it stays live."),
    toggle("With the side panel", controls),
    menu("Theme", theme, [
      ["light", "Light"],
      ["dark", "Dark"],
      ["", "The reader's own"],
    ]),
    code,
    onThisComputer() && el("p", { class: "hint" }, ONLY_HERE),
  ];
  render([...controls.on, ...theme.on], () =>
    fill(code, copyBox("Embed code", iframeCode(link, controls.get(), theme.get()))),
  );
  openDialog("Embed", ...dialog);
}

const embed = new URLSearchParams(location.search).get("embed");
if (embed !== null) {
  document.documentElement.dataset.embed = embed === "controls" ? embed : "picture";
  const attributes = { id: "open-whole", target: "_blank", "aria-label": OPEN, title: OPEN };
  const whole = el("a", attributes, icon(OPEN_ICON));
  const aim = () => whole.setAttribute("href", location.pathname + location.hash);
  for (const type of ["click", "pointerdown"]) whole.addEventListener(type, aim);
  aim();
  byId("transport").append(whole);
}
