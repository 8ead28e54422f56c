/** A preview of a table, one line for each column, in which to pick the features and the label. */

import { button } from "../controls.js";
import { el, fill } from "../dom.js";
import { plural } from "../format.js";
import { completeRows, guessFeatures, guessLabel, levelsOf, usable } from "./table.js";

/**
 * @typedef {import("./state.js").Column} Column
 * @typedef {{names: string[], label: string, standardize: boolean}} Picked
 */

const PREVIEW_ROWS = 5;

/** @param {Column} column */
function describe({ kind, index, values }) {
  const empty = values.filter((value) => value === null).length;
  const what = kind === "number" ? "number" : `text, ${plural(levelsOf(values).length, "value")}`;
  return (index ? "row number or name" : what) + (empty ? `; ${empty} empty` : "");
}

/** @param {Column[]} columns @param {Picked} picked @returns {{sentence: string, ready: boolean}} */
function outcome(columns, { names, label }) {
  if (!names.length) return { sentence: "Tick at least one feature.", ready: false };
  const used = columns.filter(({ name }) => name === label || names.includes(name));
  const { rows, dropped } = completeRows(used);
  const labels = used.find(({ name }) => name === label)?.values ?? [];
  if (levelsOf(rows.map((row) => labels[row])).length < 2) {
    return { sentence: `${dropped} The label needs at least two different values.`, ready: false };
  }
  const words = used.filter(({ name, kind }) => name !== label && kind !== "number");
  const coded = words.length
    ? " A text feature becomes a 0/1 column for each value but the first."
    : "";
  const size = `${plural(rows.length, "row")}: ${label} from ${plural(names.length, "feature")}.`;
  return { sentence: `${size} ${dropped}${coded}`, ready: true };
}

/** @param {Column[]} columns @param {Picked | null} before @param {(picked: Picked) => void} accept */
export function picker(columns, before, accept) {
  const label = before?.label ?? guessLabel(columns);
  const names = before?.names ?? guessFeatures(columns, label);
  const lines = columns.map((column) => {
    const { name } = column;
    const disabled = !usable(column);
    /** @type {(type: string, role: string, checked: boolean) => HTMLInputElement} */
    const input = (type, role, checked) =>
      el("input", { type, name: role, checked, disabled, "aria-label": `${role}: ${name}` });
    const feature = input("checkbox", "Feature", names.includes(name));
    const target = input("radio", "Label", name === label);
    const cells = column.values.slice(0, PREVIEW_ROWS).map((value) => String(value ?? "–"));
    const row = el(
      "tr",
      {},
      ...[feature, target].map((box) => el("td", {}, el("label", {}, box))),
      el("th", { scope: "row", title: name }, name),
      el("td", { class: "hint" }, describe(column)),
      ...cells.map((cell) => el("td", { title: cell }, cell)),
    );
    return { column, feature, target, row, disabled };
  });
  const scaling = el("input", {
    type: "checkbox",
    role: "switch",
    checked: before?.standardize ?? true,
  });
  /** @returns {Picked} */
  const picked = () => ({
    names: lines.filter((line) => line.feature.checked).map((line) => line.column.name),
    label: lines.find((line) => line.target.checked)?.column.name ?? label,
    standardize: scaling.checked,
  });
  const status = el("p", { role: "status" });
  const train = button("Train", () => accept(picked()), { class: "primary" });

  function refresh() {
    for (const { feature, target, disabled } of lines) {
      feature.disabled = disabled || target.checked;
      feature.checked &&= !target.checked;
    }
    const { sentence, ready } = outcome(columns, picked());
    fill(status, sentence);
    train.disabled = !ready;
  }
  /** @param {boolean} all */
  function tick(all) {
    for (const { feature, column, disabled } of lines)
      feature.checked = all && !disabled && !column.index;
    refresh();
  }
  refresh();

  const headings = ["Feature", "Label", "Column", "Holds"].map((text) => el("th", {}, text));
  const head = el("tr", {}, ...headings, el("th", { colspan: PREVIEW_ROWS }, "First rows"));
  const body = el("tbody", { onchange: refresh }, ...lines.map((line) => line.row));
  return [
    el("div", { class: "preview" }, el("table", {}, el("thead", {}, head), body)),
    status,
    el(
      "div",
      { class: "buttons" },
      button("Tick all", () => tick(true)),
      button("Tick none", () => tick(false)),
      el("label", { class: "row toggle" }, scaling, "Standardise the features"),
      train,
    ),
  ];
}
