/** A box whose value follows the typing. A mistake leaves in force what was there before. */

import { complaint } from "./api.js";
import { el } from "./dom.js";
import { dispatch, render, scene } from "./scene.js";
import { onGesture } from "./share/gestures.js";

/**
 * @typedef {object} Notation
 * @property {(text: string) => {value?: unknown, problem?: string}} read
 * @property {(value: any) => string} write
 */

/** The typing in progress: its box, what stood before it, and the value that it has reached.
 * @type {{box: HTMLElement, scene: import("./scene.js").Scene, value: unknown, reached: string} | null} */
let typing = null;
onGesture(() => {
  typing = null;
});

/** @param {import("./controls.js").Binding} binding @param {Notation} notation @param {Record<string, any>} attributes */
export function textBox({ get, set, on }, { read, write }, attributes) {
  const box = el("input", { autocomplete: "off", ...attributes });

  function show() {
    if (typing?.box === box) typing = null;
    box.value = write(get());
    box.setCustomValidity("");
  }

  let applying = false;
  box.addEventListener("input", () => {
    const before = typing?.box === box ? typing : { box, scene, value: get() };
    const { value, problem = "" } = read(box.value);
    box.setCustomValidity(problem);
    applying = true;
    // An empty box waits for the end of the typing, since it is usually on the way to a number.
    if (!problem && value !== null) set(value);
    else {
      // The 1 on the way to a mistyped 1/10 must leave no trace.
      if (scene !== before.scene) dispatch("undo", before.scene);
      if (write(get()) !== write(before.value)) set(before.value);
    }
    applying = false;
    typing = { ...before, reached: write(get()) };
  });

  function finish() {
    if (box.value === write(get())) return show();
    const { value, problem } = read(box.value);
    if (problem) {
      const entry = box.value.trim() ? `“${box.value}”` : "An empty box";
      complaint.set({ message: `${entry} was not used. ${problem}` });
    } else if (value === null) set(null);
    show();
  }
  box.addEventListener("keyup", ({ key }) => key === "Enter" && finish());
  box.addEventListener("blur", finish);

  render(on, () => {
    const stillTyping = applying || (typing?.box === box && typing.reached === write(get()));
    if (!stillTyping) show();
  });
  return box;
}
