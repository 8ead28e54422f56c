/** Ways to hand something to the user: a short message, a dialog, the clipboard and a file. */

import { button, iconButton } from "../controls.js";
import { el } from "../dom.js";

const TOAST_MS = 3500;
// A browser may read the file only once the user has chosen where to put it.
const KEEP_FILE_MS = 60_000;
const POLL_MS = 10;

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
    { class: "sheet", "aria-label": title },
    el("div", { class: "row spread" }, el("h2", {}, title), iconButton("Close", "close", close)),
    el("div", { class: "stack" }, ...children),
  );
  dialog.addEventListener("close", () => dialog.remove());
  // A press on the backdrop has the dialog as its target. A selection dragged out is no such press.
  let pressedOutside = false;
  dialog.addEventListener("pointerdown", ({ target, clientX, clientY }) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    const inside = left <= clientX && clientX <= right && top <= clientY && clientY <= bottom;
    pressedOutside = target === dialog && !inside;
  });
  dialog.addEventListener("click", ({ target }) => target === dialog && pressedOutside && close());
  document.body.appendChild(dialog).showModal();
  return dialog;
}

/** The only way to the clipboard over plain http. @param {HTMLTextAreaElement} box */
function copyContents(box) {
  box.focus({ preventScroll: true });
  box.setSelectionRange(0, box.value.length);
  return document.execCommand("copy");
}

/** @param {string} text */
function copyUnseen(text) {
  const focused = document.activeElement;
  const box = el("textarea", { class: "unseen", readonly: true }, text);
  // Outside an open dialog nothing can be selected.
  (document.querySelector("dialog[open]") ?? document.body).append(box);
  const copied = copyContents(box);
  box.remove();
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  return copied;
}

/** WebKit passes a click's permission on through timers, for a second, but not through promises.
 * @param {Promise<string | null>} coming @returns {Promise<boolean>} */
function copyWhenReady(coming) {
  /** @type {string | null | undefined} */
  let text;
  coming.catch(() => null).then((ready) => (text = ready));
  return new Promise(function poll(resolve) {
    if (text === undefined) setTimeout(poll, POLL_MS, resolve);
    else resolve(text !== null && copyUnseen(text));
  });
}

/** WebKit allows a write only during the click, so the text is promised.
 * @param {Promise<string | null>} coming */
async function writeClipboard(coming) {
  const type = "text/plain";
  const contents = coming.then((text) => (text ? new Blob([text], { type }) : Promise.reject()));
  // The caller hears of a failure from `coming` itself.
  contents.catch(() => {});
  try {
    // compatibility: `copy` comes here only on a secure page.
    await navigator.clipboard.write([new ClipboardItem({ [type]: contents })]);
    return true;
  } catch {
    return false;
  }
}

/** Text to read and copy, for a dialog. @param {string} label @param {string} text */
export function copyBox(label, text) {
  const box = el("textarea", { readonly: true, rows: 5, "aria-label": label }, text);
  const status = el("span", { class: "hint", role: "status" });
  const copyAll = () => {
    status.textContent = copyContents(box)
      ? "Copied."
      : "It is selected: copy it with Ctrl+C or ⌘C.";
  };
  const action = button("Copy", copyAll, { class: "primary", autofocus: true });
  return el("div", { class: "stack copy-box" }, box, el("div", { class: "row" }, action, status));
}

/**
 * Copies text, or shows it where the browser forbids that. Call it in the click, before any `await`.
 * @param {string} what "Link"
 * @param {string | Promise<string | null>} coming Null leaves the clipboard as it is.
 */
export async function copy(what, coming, note = "") {
  const write = isSecureContext ? writeClipboard : copyWhenReady;
  const [text, written] = await Promise.all([coming, write(Promise.resolve(coming))]);
  if (!text) return;
  if (written) toast(`${what} copied. ${note}`.trim());
  else openDialog(what, copyBox(what, text), note && el("p", { class: "hint" }, note));
}

/** @param {string} name @param {Blob} contents */
export function download(name, contents) {
  const href = URL.createObjectURL(contents);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}
