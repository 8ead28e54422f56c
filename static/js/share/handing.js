/** Ways to hand something to the user: a short message, a dialog, the clipboard and a file. */

import { button, iconButton } from "../controls.js";
import { el } from "../dom.js";

const TOAST_MS = 3500;
// A browser may read the file only once the user has chosen where to put it.
const KEEP_FILE_MS = 60_000;

const toastBox = document.body.appendChild(el("p", { id: "toast", role: "status" }));
let toastTimer = 0;

/** Says briefly that something worked. @param {string} message */
export function toast(message) {
  toastBox.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => toastBox.replaceChildren(), TOAST_MS);
}

/** Shows a modal dialog, in place of any other, and removes it when it closes.
 * @param {string} title @param {import("../dom.js").Child[]} children */
export function openDialog(title, ...children) {
  for (const other of document.querySelectorAll("dialog")) other.close();
  const close = () => dialog.close();
  const dialog = el(
    "dialog",
    { class: "sheet", "aria-label": title, closedby: "any" },
    el("div", { class: "row spread" }, el("h2", {}, title), iconButton("Close", "close", close)),
    el("div", { class: "stack" }, ...children),
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.appendChild(dialog).showModal();
  return dialog;
}

/** A page served over plain HTTP to a room has no clipboard. @param {string} text */
async function reachClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/** Text to read and copy, for a dialog. @param {string} label @param {string} text */
export function copyBox(label, text) {
  const box = el("textarea", { readonly: true, rows: 5, "aria-label": label }, text);
  const status = el("span", { class: "hint", role: "status" });
  const copyAll = async () => {
    box.select();
    const copied = (await reachClipboard(text)) || document.execCommand("copy");
    status.textContent = copied ? "Copied." : "It is selected: copy it with Ctrl+C or ⌘C.";
  };
  const action = button("Copy", copyAll, { class: "primary", autofocus: true });
  return el("div", { class: "stack copy-box" }, box, el("div", { class: "row" }, action, status));
}

/** Copies `text`, or shows it where the browser forbids that. @param {string} what "Link" @param {string} text */
export async function copy(what, text, note = "") {
  if (await reachClipboard(text)) toast(`${what} copied. ${note}`.trim());
  else openDialog(what, copyBox(what, text), note && el("p", { class: "hint" }, note));
}

/** @param {string} name @param {Blob} contents */
export function download(name, contents) {
  const href = URL.createObjectURL(contents);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}
