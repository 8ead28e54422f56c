/** The formula box. Only a formula that the server can draw reaches the scene. */

import { channel } from "../api.js";
import { catalogue, exampleNamed } from "../catalogue.js";
import { button } from "../controls.js";
import { byId, el, fill } from "../dom.js";
import { view } from "../landscape.js";
import { ballsAt, openExample, openFunction } from "../open.js";
import { insertInOrder } from "../panels.js";
import { render, scene, update } from "../scene.js";

const TYPING_PAUSE_MS = 180;
const CONTEXT_CHARACTERS = 24;
const USUAL_CONSTANTS = ["a", "b", "c", "k"];

const input = el("input", {
  id: "formula",
  "aria-label": "Function",
  "aria-describedby": "formula-error",
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: "false",
  enterkeyhint: "go",
});
const error = el("p", { id: "formula-error", role: "status" });

/** The text around the mistake, with its character marked. @param {number} position */
function excerpt(position) {
  const characters = [...input.value];
  const before = characters.slice(Math.max(0, position - CONTEXT_CHARACTERS), position).join("");
  const after = characters.slice(position + 1, position + CONTEXT_CHARACTERS).join("");
  return el("code", {}, before, el("mark", {}, characters[position] ?? " "), after);
}

/** @param {import("../api.js").Refusal | null} refusal */
function showError(refusal) {
  input.setAttribute("aria-invalid", String(refusal !== null));
  fill(error, refusal?.position !== undefined && excerpt(refusal.position), refusal?.message);
}

/** The scene's function as this box last saw or set it. @type {unknown} */
let known = null;

const read = channel(async (ask) => {
  await ask.pause(TYPING_PAUSE_MS);
  const [text, before] = [input.value, scene.function];
  if (!text.trim() || text === before) return showError(null);
  const example = exampleNamed(text.trim().toLowerCase());
  if (example) return openExample(example);
  const reply = await ask("landscape", { function: text, resolution: 2 });
  if (input.value !== text || scene.function !== before) return;
  showError(null);
  known = text;
  // A change of spacing or spelling keeps the balls where they were put.
  const same = (/** @type {string} */ key) => String(reply[key]) === String(view.value?.reply[key]);
  if (typeof before === "string" && same("latex") && same("variables")) {
    return update({ function: text });
  }
  const kept = Object.entries(scene.parameters).filter(([name]) => name in reply.parameters);
  openFunction({
    function: text,
    parameters: { ...reply.parameters, ...Object.fromEntries(kept) },
    parameter_ranges: kept.length ? scene.parameter_ranges : {},
    domain: reply.domain,
    balls: ballsAt(reply.suggestion.starts),
  });
}, showError);

input.addEventListener("input", read);

render(["function", "example", catalogue], () => {
  if (scene.function === known && !scene.example) return;
  known = scene.function;
  const isText = typeof known === "string";
  input.value = isText ? (exampleNamed(known)?.formula ?? String(known)) : "";
  input.placeholder = `${known && !isText ? "A loss on data. Or type" : "Type"} a function, such as x^2 + 3y^2`;
  showError(null);
});

// In x^2 + a y^2 the a is read as a third variable, and was more likely meant as a constant.
const offers = el("div", { id: "slider-offers", class: "buttons" });
byId("reading").append(offers);
render([view], () => {
  const { reply, subject } = view.value ?? {};
  const text = subject?.function;
  /** @type {string[]} */
  const names = typeof text === "string" && !text.includes("=") ? reply.variables : [];
  const [constants, others] = [true, false].map((wanted) =>
    names.filter((name) => USUAL_CONSTANTS.includes(name) === wanted),
  );
  const declare = () => {
    input.value = `f(${others.join(", ")}) = ${text}`;
    read();
  };
  const label = `Add ${constants.length > 1 ? "sliders" : "a slider"} for ${constants.join(", ")}`;
  fill(offers, constants.length > 0 && others.length > 0 && button(label, declare));
});

const symbol = el("span", { class: "symbol", "aria-hidden": "true" }, "f =");
insertInOrder(byId("formula-bar"), el("div", { class: "formula-box" }, symbol, input, error), 10);
