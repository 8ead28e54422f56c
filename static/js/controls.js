/** Labelled controls, each bound to a scene field by its name or to any `Binding`. */

import { el, fill, icon } from "./dom.js";
import { ballInControl, SETTINGS, settingsOf } from "./scene/requests.js";
import { dispatch, render, scene } from "./scene.js";
import { signal } from "./signal.js";
import { textBox } from "./text-box.js";
import { parseNumber } from "./typed-numbers.js";

/**
 * @typedef {{get(): any, set(value: any): void, on: import("./scene.js").Dependency[]}} Binding
 * @typedef {object} NumberRules
 * @property {number} [min]
 * @property {number} [max]
 * @property {boolean} [integer]
 * @property {string} [empty] Allows null, and is shown in its place.
 * @property {(value: number) => string} [problem] What else is wrong with a value, or "".
 */

const SLIDER_NOTCHES = 400;

/** @param {string | Binding} target @returns {Binding} */
function bind(target) {
  if (typeof target !== "string") return target;
  if (SETTINGS.includes(target)) return setting(target);
  const set = (/** @type {unknown} */ value) => dispatch("choose", { [target]: value });
  return { get: () => scene[target], set, on: [target] };
}

/** A setting of the selected ball, whether its own or the scene's. @param {string} name @returns {Binding} */
export const setting = (name) => ({
  get: () => settingsOf(scene, ballInControl(scene))[name],
  set: (value) => dispatch("changeSettings", { [name]: value }),
  on: [name, "balls", "selected", "experiment"],
});

/** A value that belongs to one view, and that no link holds. @param {unknown} initial @returns {Binding} */
export function local(initial) {
  const held = signal(initial);
  return { get: () => held.value, set: held.set, on: [held] };
}

/** @type {Map<string, Element>} */
const namedControls = new Map();

/** Gives a control the name by which lessons and other views find it.
 * @template {Element} T @param {string} name @param {T} element */
export function named(name, element) {
  namedControls.set(name, element);
  element.setAttribute("data-control", name);
  return element;
}

/** @param {string} name */
export function controlNamed(name) {
  const element = namedControls.get(name);
  if (!element) throw new Error(`No panel has the control "${name}".`);
  return element;
}

/** @param {string} label @param {() => void} onclick @param {Record<string, any>} [attributes] */
export function button(label, onclick, attributes = {}) {
  return el("button", { type: "button", onclick, ...attributes }, label);
}

/** @param {string} label @param {string} iconName @param {() => void} onclick */
export function iconButton(label, iconName, onclick) {
  const attributes = { class: "icon-button", "aria-label": label, title: label };
  const element = button("", onclick, attributes);
  element.append(icon(iconName));
  return element;
}

/** @param {string} text @param {NumberRules} rules */
function readNumber(text, { min = -Infinity, max = Infinity, integer, empty, problem }) {
  if (empty !== undefined && text.trim() === "") return { value: null };
  const value = parseNumber(text, integer);
  if (Number.isNaN(value)) {
    return { problem: "Type a number such as 0.5, 1/10 or 10^-3, with no thousands separator." };
  }
  if (integer && !Number.isInteger(value)) return { problem: "Type a whole number." };
  if (value < min) return { problem: `The least allowed is ${min}.` };
  if (value > max) return { problem: `The most allowed is ${max}.` };
  return { value, problem: problem?.(value) };
}

/** A bare box, named only for screen readers. @param {string} label @param {string | Binding} target @param {NumberRules} [rules] */
export function numberBox(label, target, rules = {}) {
  return textBox(
    bind(target),
    { read: (text) => readNumber(text, rules), write: (value) => String(value ?? "") },
    { class: "number", "aria-label": label, placeholder: rules.empty },
  );
}

/** A label on the left and controls on the right. @param {string} label @param {import("./dom.js").Child[]} controls */
export function row(label, ...controls) {
  return el("div", { class: "row" }, el("span", { class: "label" }, label), ...controls);
}

/** @param {string} label @param {string | Binding} target @param {NumberRules} [rules] */
export const numberField = (label, target, rules) => row(label, numberBox(label, target, rules));

/**
 * A slider with a box for the exact value. `.track` holds the slider, for marks placed by `fraction`.
 * @param {string} label
 * @param {string | Binding} target
 * @param {{min: number, max: number, step?: number, log?: boolean, typed?: NumberRules}} range
 *   `typed` replaces the range as the rules of the box.
 */
export function slider(label, target, { min, max, step, log, typed }) {
  const binding = bind(target);
  const integer = step === 1;
  const scale = log ? Math.log : (/** @type {number} */ value) => value;
  const fraction = (/** @type {number} */ value) =>
    (scale(value) - scale(min)) / (scale(max) - scale(min));
  const notches = step && !log ? Math.round((max - min) / step) : SLIDER_NOTCHES;
  const valueAt = (/** @type {number} */ notch) => {
    const share = notch / notches;
    const value = log ? min * (max / min) ** share : min + (max - min) * share;
    const rounded = Number(log ? value.toPrecision(2) : value.toFixed(10));
    return integer ? Math.round(rounded) : rounded;
  };
  const input = el("input", { type: "range", max: notches, "aria-label": `${label} slider` });
  input.addEventListener("input", () => binding.set(valueAt(input.valueAsNumber)));
  render(binding.on, () => {
    const value = binding.get() ?? min;
    // Neighbouring notches may round to one value; moving back would trap the arrow keys.
    if (valueAt(input.valueAsNumber) !== value) {
      input.value = String(Math.max(0, fraction(value)) * notches);
    }
    input.setAttribute("aria-valuetext", String(value));
  });
  const track = el("div", { class: "track" }, input);
  const box = numberField(label, binding, typed ?? { min, max, integer });
  return Object.assign(el("div", { class: "slider" }, box, track), { track, fraction });
}

/** @typedef {[value: any, title: string]} Choice */

/** @param {string} label @param {string | Binding} target @param {Choice[] | (() => Choice[])} choices A function is asked again at each change of the binding. */
export function menu(label, target, choices) {
  const { get, set, on } = bind(target);
  /** @type {Choice[]} */
  let shown = [];
  const select = el("select", { "aria-label": label });
  select.addEventListener("change", () => set(shown[select.selectedIndex][0]));
  render(on, () => {
    const [offered, chosen] = [typeof choices === "function" ? choices() : choices, get()];
    const listed = chosen == null || offered.some(([value]) => value === chosen);
    // A value in force is shown even if the menu would not offer it.
    /** @type {Choice[]} */
    const current = listed ? offered : [...offered, [chosen, String(chosen)]];
    if (JSON.stringify(current) !== JSON.stringify(shown)) {
      fill(select, ...current.map(([value, title]) => el("option", { value }, title)));
    }
    shown = current;
    select.selectedIndex = shown.findIndex(([value]) => value === get());
  });
  return row(label, select);
}

/** @param {string} label @param {string | Binding} target */
export function toggle(label, target) {
  const { get, set, on } = bind(target);
  const input = el("input", { type: "checkbox", role: "switch" });
  input.addEventListener("change", () => set(input.checked));
  render(on, () => {
    input.checked = Boolean(get());
  });
  return el("label", { class: "row toggle" }, el("span", { class: "label" }, label), input);
}

/** Controls folded away. @param {string} title @param {import("./dom.js").Child[]} children */
export function fold(title, ...children) {
  return el("details", {}, el("summary", {}, title), el("div", { class: "stack" }, ...children));
}

/** A box that a keyboard can scroll too. @param {string} label @param {import("./dom.js").Child[]} children */
export function scroller(label, ...children) {
  const attributes = { class: "scroller", tabindex: 0, role: "group", "aria-label": label };
  return el("div", attributes, ...children);
}

/** Hides `element` while `shown` is false. @template {HTMLElement} T
 * @param {import("./scene.js").Dependency[]} dependencies @param {() => unknown} shown @param {T} element */
export function showWhen(dependencies, shown, element) {
  render(dependencies, () => {
    element.hidden = !shown();
  });
  return element;
}
