/** Boxes that hold something for each of the function's variables: a point, or an interval. */

import { numberBox, row } from "./controls.js";
import { el, fill } from "./dom.js";
import { view } from "./landscape.js";
import { render, scene } from "./scene.js";
import { textBox } from "./text-box.js";
import { parsePoint } from "./typed-numbers.js";

const MOST_ROWS = 50;

/** @param {string} label @param {import("./controls.js").Binding} binding */
export function pointField(label, binding) {
  /** @param {string} text */
  function read(text) {
    const names = view.value?.names ?? [];
    const value = parsePoint(text, names.length);
    return value ? { value } : { problem: `Type a number for each of: ${names.join(", ")}.` };
  }
  const write = (/** @type {number[] | undefined} */ point) => point?.join(", ") ?? "";
  return row(
    label,
    textBox(binding, { read, write }, { class: "number start", "aria-label": label }),
  );
}

/**
 * A row "low ≤ x ≤ high" for each variable.
 * @param {object} intervals
 * @param {string[]} intervals.labels Of the low and the high box. The variable's name follows.
 * @param {string[]} [intervals.open] What an empty box stands for. With it, the ends may also meet.
 * @param {(variable: number) => (number | null)[] | undefined} intervals.get
 * @param {(variable: number, side: number, value: any) => void} intervals.set
 * @param {import("./scene.js").Dependency[]} intervals.on
 */
export function intervalRows({ labels, open, get, set, on }) {
  /** @param {number} variable @param {number} side */
  function endBox(variable, side) {
    /** @param {number} value */
    function problem(value) {
      const other = get(variable)?.[1 - side] ?? NaN;
      const crossed = (side ? value < other : value > other) || (!open && value === other);
      return crossed ? `It must be ${side ? "above" : "below"} the other end, ${other}.` : "";
    }
    const binding = {
      get: () => get(variable)?.[side] ?? null,
      set: (/** @type {unknown} */ value) => set(variable, side, value),
      on,
    };
    return numberBox("", binding, { empty: open?.[side], problem });
  }

  /** Built once for each variable, since a control listens for as long as the page lives.
   * @type {HTMLInputElement[][]} */
  const boxes = [];
  const table = el("div", { class: "stack" });
  let listed = "";
  render([view], () => {
    const names = view.value?.names.slice(0, MOST_ROWS) ?? [];
    if (names.join() === listed) return;
    listed = names.join();
    const rows = names.map((name, variable) => {
      boxes[variable] ??= [endBox(variable, 0), endBox(variable, 1)];
      const [low, high] = boxes[variable];
      low.setAttribute("aria-label", `${labels[0]} ${name}`);
      high.setAttribute("aria-label", `${labels[1]} ${name}`);
      return el("div", { class: "row bounds" }, low, "≤", el("i", {}, name), "≤", high);
    });
    fill(table, ...rows);
  });
  return table;
}
