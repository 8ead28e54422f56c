/** @typedef {Node | string | null | false | undefined} Child */

/**
 * Makes an element. Strings become text, never markup. `on...` attributes become listeners.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} [attributes]
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

/** Replaces an element's children, skipping the absent. @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/** An element of templates/index.html. @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}

/** Whether an element is on the page, and neither hidden nor folded away. @param {Element} element */
export const isShown = (element) =>
  element.getClientRects().length > 0 && !element.closest("details:not([open]) > :not(summary)");

/** Typeset maths. Only for the server's `mathml` fields. @param {string} mathml */
export function math(mathml) {
  const holder = el("span", { class: "math" });
  holder.innerHTML = mathml;
  return holder;
}

const ICONS = {
  play: "M8 5.5v13l11-6.5z",
  pause: "M8 5v14M16 5v14",
  back: "M15 6l-6 6 6 6",
  forward: "M9 6l6 6-6 6",
  rewind: "M6 6v12M18 6l-7 6 7 6",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  frame: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  close: "M6 6l12 12M18 6L6 18",
};

/** A line icon: one of ours by name, or any path on a 24 × 24 grid. @param {string} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(namespace, tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[/** @type {keyof typeof ICONS} */ (name)] ?? name);
  svg.append(path);
  return svg;
}

const ANNOUNCE_AFTER_MS = 400;
let announcement = 0;
/** @type {Map<string, string>} */
const unsaid = new Map();
/** @type {Map<string, string>} */
const said = new Map();

function speak() {
  const news = [...unsaid].filter(([topic, sentence]) => said.get(topic) !== sentence);
  unsaid.clear();
  for (const [topic, sentence] of news) said.set(topic, sentence);
  const lines = news.flatMap(([, sentence]) => (sentence ? [el("p", {}, sentence)] : []));
  if (lines.length) fill(byId("announcer"), ...lines);
}

/** Tells a screen reader each topic's last sentence, once things have stopped changing.
 * @param {string} topic @param {string} sentence An empty one withdraws what is still unsaid. */
export function announce(topic, sentence) {
  if (sentence === (unsaid.get(topic) ?? said.get(topic))) return;
  unsaid.set(topic, sentence);
  clearTimeout(announcement);
  announcement = window.setTimeout(speak, ANNOUNCE_AFTER_MS);
}
