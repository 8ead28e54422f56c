/** Handing the scene to the user, as a link or a file. */

import { warning } from "../api.js";
import { button } from "../controls.js";
import { el } from "../dom.js";
import { linkTo } from "./address.js";
import { needsConsent, withConsent } from "./consent.js";
import { writeFile } from "./format.js";
import { copy, download, openDialog } from "./handing.js";
import { save } from "./saving.js";

export function saveFile() {
  const file = writeFile(save());
  if (file) download("scene.descent.json", file);
  else warning.set("This scene is too large even for a file. Open a smaller table.");
}

/** @param {(link: string) => void} use */
export async function withLink(use) {
  const link = await linkTo();
  if (link) withConsent(() => use(link));
  else offerFile();
}

export async function copyLink(note = "") {
  // Agreeing is a click of its own, in which the clipboard may be written.
  if (needsConsent()) return withLink((link) => copy("Link", link, note));
  const link = linkTo();
  await copy("Link", link, note);
  if (!(await link)) offerFile();
}

function offerFile() {
  const saveInstead = () => {
    dialog.close();
    saveFile();
  };
  const dialog = openDialog(
    "Too large for a link",
    el("p", {}, "A file holds all of this scene. It opens from the Share menu of any Descent Lab."),
    el("div", {}, button("Save to a file", saveInstead, { class: "primary", autofocus: true })),
  );
}
