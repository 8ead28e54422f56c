/** How the formula was read, typeset, with its derivatives. */

import { follow } from "../api.js";
import { byId, el, fill, math } from "../dom.js";
import { view } from "../landscape.js";
import { render, scene, subject } from "../scene.js";
import { signal } from "../signal.js";

// Tidying derivatives is slow work for the server, and the picture comes first.
const AFTER_PICTURE_MS = 120;
const MOST_DERIVATIVES = 3;

const derivatives = signal({
  of: /** @type {unknown} */ (null),
  mathml: /** @type {string[]} */ ([]),
  caveat: "",
});

follow(
  ["function"],
  async (ask) => {
    const of = scene.function;
    if (typeof of !== "string") return;
    await ask.pause(AFTER_PICTURE_MS);
    const reply = await ask("derivatives", { ...subject(), function: of });
    const shown = reply.derivatives.slice(0, MOST_DERIVATIVES);
    derivatives.set({
      of,
      mathml: shown.map((/** @type {any} */ one) => one.mathml),
      caveat: reply.caveat ?? "",
    });
  },
  // The landscape's own request reports a bad formula.
  () => {},
);

const MOST_ARGUMENTS = 4;

/** "f(x, y) =", which the server's reading of a formula leaves out. @param {string[]} names */
function leftSide(names) {
  const listed = names.length > MOST_ARGUMENTS ? [names[0], "…", names.at(-1)] : names;
  const items = listed
    .map((name) => `<mi>${el("span", {}, name).innerHTML}</mi>`)
    .join("<mo>,</mo>");
  return `<mi>f</mi><mrow><mo stretchy="false">(</mo>${items}<mo stretchy="false">)</mo></mrow><mo>=</mo>`;
}

const equations = el("div", { class: "equations", tabindex: 0, role: "group" });
equations.setAttribute("aria-label", "The function as it was read");
const notes = el("p", { class: "hint", id: "reading-notes" });
byId("reading").prepend(equations, notes);

let shown = "";
render([view, derivatives], () => {
  if (!view.value) return;
  const { reply, subject, names } = view.value;
  const current = derivatives.value.of === subject.function ? derivatives.value.mathml : [];
  const left = typeof subject.function === "string" ? leftSide(names) : "";
  const all = [reply.mathml.replace(/<math[^>]*>/, `$&${left}`), ...current];
  equations.title = current.length ? derivatives.value.caveat : "";
  notes.textContent = reply.notes.join(" ");
  if (all.join() !== shown) fill(equations, ...all.map(math));
  shown = all.join();
});
