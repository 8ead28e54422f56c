/** A preview of a table, one line for each column, in which to pick the features and the label. */

import { channel } from "../api.js";
import { button } from "../controls.js";
import { el, fill } from "../dom.js";
import { plural } from "../format.js";
import { prepare } from "./table.js";

/**
 * @typedef {import("./state.js").Column} Column
 * @typedef {{names: string[], label: string, standardize: boolean}} Picked
 */

const PREVIEW_ROWS = 5;

/** @param {Column} column */
const distinct = ({ values }) => new Set(values).add(null).size - 1;

/** @param {Column} column */
function describe(column) {
  const empty = column.values.filter((value) => value === null).length;
  const what = column.kind === "number" ? "number" : `text, ${plural(distinct(column), "value")}`;
  return (column.index ? "row number or ID" : what) + (empty ? `; ${empty} empty` : "");
}

/** @param {import("../api.js").Ask} ask @param {Column[]} columns @param {Picked} picked */
async function outcome(ask, columns, { names, label }) {
  if (!names.length) return { sentence: "Tick at least one feature.", ready: false };
  const found = await prepare(ask, columns, { label, features: names, summary: true });
  if (found.distinct_labels < 2) {
    const sentence = `${found.dropped} The label needs at least two different values.`;
    return { sentence, ready: false };
  }
  const size = `${plural(found.examples, "row")}: ${label} from ${plural(names.length, "feature")}.`;
  return { sentence: [size, ...found.notes].join(" "), ready: true };
}

/**
 * @param {Column[]} columns
 * @param {Picked} before
 * @param {number} mostTexts A column with more different texts cannot be learned from.
 * @param {(picked: Picked) => void} accept
 */
export function picker(columns, before, mostTexts, accept) {
  const { label, names } = before;
  const lines = columns.map((column) => {
    const { name } = column;
    const disabled = column.kind !== "number" && distinct(column) > mostTexts;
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
    checked: before.standardize,
  });
  /** @returns {Picked} */
  const picked = () => ({
    names: lines.filter((line) => line.feature.checked).map((line) => line.column.name),
    label: lines.find((line) => line.target.checked)?.column.name ?? label,
    standardize: scaling.checked,
  });
  const status = el("p", { role: "status" });
  const train = button("Train", () => accept(picked()), { class: "primary" });

  /** @param {{sentence: string, ready: boolean}} said */
  function tell({ sentence, ready }) {
    fill(status, sentence);
    train.disabled = !ready;
  }
  const tellOutcome = channel(
    async (ask) => tell(await outcome(ask, columns, picked())),
    ({ message }) => tell({ sentence: message, ready: false }),
  );

  function refresh() {
    for (const { feature, target, disabled } of lines) {
      feature.disabled = disabled || target.checked;
      feature.checked &&= !target.checked;
    }
    tellOutcome();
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
