/** The dialog that takes a user's table, by drop, choice or paste, and lets them pick its columns. */

import { channel, Refusal } from "../api.js";
import { takeIfIterates } from "../check/intake.js";
import { button, fold, iconButton, menu, numberField, row } from "../controls.js";
import { el, fill } from "../dom.js";
import { dispatch, scene } from "../scene.js";
import { isSceneFile } from "../share/format.js";
import { openSceneFile } from "../share/saving.js";
import { signal } from "../signal.js";
import { picker } from "./picker.js";
import { problem } from "./problem.js";
import { limits, shelfLoaded } from "./state.js";

/** @typedef {import("./state.js").Table} Table @typedef {import("./picker.js").Picked} Picked */

/**
 * @typedef {{option: string, value: string, label: string}} Answer
 * @typedef {{question: string, rows: {number: number, cells: unknown[]}[], answers: Answer[]}} Question
 */

/** The menus of options of /dataset. @type {Record<string, [string | null, string][]>} */
const MENUS = {
  decimal: [
    ["point", "Point, as in 1,234.5"],
    ["comma", "Comma, as in 1.234,5"],
  ],
  separator: [
    ["comma", "Commas"],
    ["semicolon", "Semicolons"],
    ["tab", "Tabs"],
    ["pipe", "Bars"],
    ["space", "Spaces"],
    ["none", "None: one column"],
  ],
  encoding: [
    ["utf-8", "UTF-8"],
    ["utf-16", "UTF-16"],
    ["cp1252", "Western European"],
    ["mac-roman", "Western European (Mac)"],
    ["cp1250", "Central European"],
    ["cp1257", "Baltic"],
    ["cp1251", "Cyrillic"],
    ["cp1253", "Greek"],
    ["cp1254", "Turkish"],
    ["cp1255", "Hebrew"],
    ["cp1256", "Arabic"],
    ["cp874", "Thai"],
    ["gb18030", "Simplified Chinese"],
    ["big5", "Traditional Chinese"],
    ["cp932", "Japanese"],
    ["cp949", "Korean"],
  ],
};

const upload = signal(/** @type {File | null} */ (null));
/** The query of /dataset. */
const options = signal(/** @type {Record<string, any>} */ ({}));

/** @param {string} name @returns {import("../controls.js").Binding} */
const option = (name) => ({
  get: () => options.value[name] ?? null,
  set: (value) => options.set({ ...options.value, [name]: value }),
  on: [options],
});

/** @param {string} label @param {string} name */
const menuOption = (label, name) =>
  menu(label, option(name), [[null, "automatic"], ...MENUS[name]]);

/** @param {string} label @param {string} name */
function textOption(label, name, placeholder = "automatic") {
  const box = el("input", { "aria-label": label, placeholder });
  box.addEventListener("change", () => option(name).set(box.value.trim() || null));
  options.subscribe(() => {
    box.value = option(name).get() ?? "";
  });
  return row(label, box);
}

const reading = fold(
  "Read it differently",
  menuOption("Decimal mark", "decimal"),
  menuOption("Separator", "separator"),
  numberField("Header row (0: none)", option("header"), {
    min: 0,
    integer: true,
    empty: "auto",
  }),
  textOption("Sheet", "sheet"),
  textOption("Rows to skip", "skip", "as in 2-3,40"),
  textOption("Rows to keep", "keep", "as in 2-3,40"),
  menuOption("Encoding", "encoding"),
);

const heading = el("h2", { id: "data-dialog-title" });
const content = el("div", { class: "content" });
const dialog = el(
  "dialog",
  { id: "data-dialog", "aria-labelledby": heading.id },
  el(
    "header",
    {},
    heading,
    iconButton("Close", "close", () => dialog.close()),
  ),
  content,
  reading,
);
document.body.append(dialog);

/** @param {string} title @param {import("../dom.js").Child[]} children */
function show(title, ...children) {
  fill(heading, title);
  fill(content, ...children);
  reading.hidden = !upload.value;
  if (!dialog.open) dialog.showModal();
}

/** @param {Table} table @param {Picked} before @param {(picked: Picked) => void} accept */
function showTable({ title = "Data", columns, notes = [] }, before, accept) {
  const parts = picker(columns, before, limits.value.classes, (picked) => {
    dialog.close();
    accept(picked);
  });
  const said = el("ul", { class: "hint" }, ...notes.map((note) => el("li", {}, note)));
  show(title, notes.length > 0 && said, ...parts);
}

/** The file's bytes, read now: a request would take a file that cannot be read for a lost server. @param {File} file */
async function bytesOf(file) {
  const most = limits.value.file_bytes;
  if (file.size > most) {
    throw new Refusal({ msg: `The file is over ${most / 1e6} MB. Upload a sample of it.` });
  }
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Refusal({ msg: "That could not be opened. Choose a file, not a folder." });
  });
  return new Blob([bytes]);
}

/** The rows in doubt, and a button for each answer. @param {Question} asked */
function questionParts({ question, rows, answers }) {
  const lines = rows.map(({ number, cells }) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, `Row ${number}`),
      ...cells.map((cell) => el("td", { title: String(cell) }, String(cell))),
    ),
  );
  const buttons = answers.map((answer) =>
    button(answer.label[0].toUpperCase() + answer.label.slice(1), () =>
      option(answer.option).set(answer.value),
    ),
  );
  return [
    el("p", { role: "alert" }, question),
    el("div", { class: "preview rows", tabindex: 0 }, el("table", {}, el("tbody", {}, ...lines))),
    el("div", { class: "buttons" }, ...buttons),
  ];
}

/** @param {Refusal} refusal */
function explain({ message, context }) {
  if (!dialog.open) return;
  const refused = () => [
    el("p", { role: "alert", class: "bad" }, message),
    el("div", { class: "buttons" }, button("Choose another file", askForFile)),
  ];
  show(upload.value?.name ?? "", ...(context?.answers ? questionParts(context) : refused()));
}

const read = channel(async (ask) => {
  const file = upload.value;
  if (!file) return;
  const given = Object.entries(options.value).filter(([, value]) => value !== null);
  show(file.name, el("p", { role: "status" }, "Reading…"));
  await shelfLoaded;
  const reply = await ask(`dataset?${new URLSearchParams(given)}`, await bytesOf(file));
  if (upload.value !== file || !dialog.open) return;
  if (reply.columns.length < 2) {
    throw new Refusal({ msg: "This has one column. Learning takes a feature and a label." });
  }
  const table = { title: file.name, columns: reply.columns, notes: reply.notes };
  const suggested = { names: reply.features, label: reply.label, standardize: true };
  showTable(table, suggested, (picked) => dispatch("uploadTable", table, picked));
}, explain);
options.subscribe(read);

/** @param {File | undefined} file */
async function take(file) {
  if (!file) return;
  if (await isSceneFile(file)) {
    dialog.close();
    return openSceneFile(file);
  }
  upload.set(file);
  options.set({});
}

/** @param {string} text */
const pasted = (text) => new File([text], "Pasted table");

export function askForFile() {
  upload.set(null);
  const input = el("input", { type: "file", hidden: true, onchange: () => take(input.files?.[0]) });
  const box = el("textarea", {
    rows: 6,
    "aria-label": "Paste a table",
    placeholder: "…or paste cells here",
  });
  show(
    "Your own data",
    el(
      "div",
      { class: "drop-zone" },
      el("p", {}, "Drop a CSV, TSV or Excel file anywhere on the page"),
      button("Choose a file", () => input.click(), { class: "primary" }),
      input,
    ),
    box,
    el(
      "div",
      { class: "buttons" },
      el("p", { class: "hint" }, "The server reads it and keeps nothing."),
      button("Read this text", () => take(pasted(box.value))),
    ),
  );
}

/** Picks again among the columns of the data on show. */
export function askForColumns() {
  if (!problem.value) return;
  const { table, names, label, settings } = problem.value;
  const before = { names, label, standardize: settings.standardize };
  upload.set(null);
  showTable(table, before, (picked) => dispatch("pickColumns", picked, before));
}

window.addEventListener("dragover", (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
});
window.addEventListener("drop", async (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file || event.defaultPrevented) return;
  event.preventDefault();
  if (dialog.open || !(await takeIfIterates(file))) take(file);
});
window.addEventListener("paste", ({ target, clipboardData }) => {
  if (target instanceof HTMLInputElement || (scene.panel !== "data" && !dialog.open)) return;
  if (target instanceof HTMLTextAreaElement && !dialog.contains(target)) return;
  // A spreadsheet's cells come with a picture of them, so text goes first.
  const text = clipboardData?.getData("text/plain") ?? "";
  take(text.trim().includes("\n") ? pasted(text) : clipboardData?.files[0]);
});
