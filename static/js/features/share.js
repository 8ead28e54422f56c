/** The Share menu's links and scene files. */

import { button } from "../controls.js";
import { el } from "../dom.js";
import { linkTo } from "../share/address.js";
import { showEmbedCode } from "../share/embedding.js";
import { readFile, writeFile } from "../share/format.js";
import { copy, download, openDialog, toast } from "../share/handing.js";
import { addShareGroup } from "../share/menu.js";
import { ONLY_HERE, onThisComputer, showCode } from "../share/room.js";
import { openSaved, save } from "../share/saving.js";
import { addShortcut } from "../shortcuts.js";
import { warning } from "./notices.js";

function saveFile() {
  const file = writeFile(save());
  if (file) download("scene.descent.json", file);
  else warning.set("This scene is too large even for a file. Open a smaller table.");
}

function openFile() {
  const picker = el("input", { type: "file", accept: ".json,application/json" });
  picker.addEventListener("change", async () => {
    const file = picker.files?.[0];
    if (file && (await openSaved("file", readFile(file)))) toast(`Opened ${file.name}.`);
  });
  picker.click();
}

/** @param {(link: string) => void} use */
export async function withLink(use) {
  const link = await linkTo();
  if (link) return use(link);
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

/** @param {string} link */
const copyLink = (link) => copy("Link", link, onThisComputer() ? ONLY_HERE : "");

addShareGroup("Link", 10, [
  { label: "Copy link", run: () => withLink(copyLink) },
  { label: "QR code for the room", run: showCode },
  { label: "Embed in a page", run: () => withLink(showEmbedCode) },
]);

addShareGroup("Scene file", 20, [
  { label: "Save to a file", run: saveFile },
  { label: "Open a file", run: openFile },
]);

addShortcut({ group: "Presenting", keys: ["Q"], does: "QR code for the room", run: showCode });
