/** The QR code that takes a class's phones to the scene. */

import { Refusal, request } from "../api.js";
import { button } from "../controls.js";
import { el, fill } from "../dom.js";
import { linkTo } from "./address.js";
import { withConsent } from "./consent.js";
import { copy, openDialog } from "./handing.js";

export const ONLY_HERE = "This address works only on a computer that runs Descent Lab itself.";
const TOO_LARGE =
  "This scene is too large for a code that phones can read, so this one opens only the first page. " +
  "Send the scene as a link or a file.";

export const onThisComputer = () =>
  /^(127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost)$/.test(location.hostname);

/** An address that reached this browser over a network beats any that the server could guess.
 * @returns {Promise<{pages: string[], message?: string}>} */
const findPages = async () =>
  onThisComputer() ? request("room") : { pages: [location.origin + location.pathname] };

/** @param {string} text @returns {Promise<string | null>} Null if it is too long. */
async function codeOf(text) {
  try {
    return (await request("qr-code", { text })).image;
  } catch (error) {
    if (error instanceof Refusal && error.field === "text") return null;
    throw error;
  }
}

/** @param {string} page */
async function poster(page) {
  const link = await linkTo(page);
  const ofScene = link && (await codeOf(link));
  const alt = `QR code of ${ofScene ? "this scene" : "the first page"}`;
  return [
    el("img", { src: ofScene ?? (await codeOf(page)), alt }),
    el("p", { class: "address" }, page.replace(/\/$/, "")),
    !ofScene && el("p", { class: "bad" }, TOO_LARGE),
    link && button("Copy this link", () => copy("Link", link)),
  ];
}

/** @param {string[]} pages @param {(page: string) => void} choose */
function networkMenu(pages, choose) {
  const options = pages.map((page) => el("option", { value: page }, new URL(page).host));
  const select = el("select", { onchange: () => choose(select.value) }, ...options);
  return el("label", { class: "row spread" }, "Not opening? Try", select);
}

export async function showCode() {
  const { pages, message } = await findPages();
  if (!pages.length) {
    openDialog("Phones cannot reach this page", el("p", {}, message));
    return;
  }
  // A scene that is too large for a link gives nothing away.
  if (await linkTo()) withConsent(() => showPoster(pages, message));
  else await showPoster(pages, message);
}

/** @param {string[]} pages @param {string} [message] */
async function showPoster(pages, message) {
  const code = el("div", { class: "poster" }, ...(await poster(pages[0])));
  const choose = async (/** @type {string} */ page) => fill(code, ...(await poster(page)));
  openDialog(
    "Scan to open",
    code,
    pages.length > 1 && networkMenu(pages, choose),
    message && el("p", { class: "hint" }, message),
  ).classList.add("room");
}
