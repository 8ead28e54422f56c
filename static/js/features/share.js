/** The Share menu's links and scene files. */

import { el } from "../dom.js";
import { showEmbedCode } from "../share/embedding.js";
import { readFile } from "../share/format.js";
import { copy, toast } from "../share/handing.js";
import { saveFile, withLink } from "../share/links.js";
import { addShareGroup } from "../share/menu.js";
import { ONLY_HERE, onThisComputer, showCode } from "../share/room.js";
import { openSaved } from "../share/saving.js";
import { addShortcut } from "../shortcuts.js";

function openFile() {
  const picker = el("input", { type: "file", accept: ".json,application/json" });
  picker.addEventListener("change", async () => {
    const file = picker.files?.[0];
    if (file && (await openSaved("file", readFile(file)))) toast(`Opened ${file.name}.`);
  });
  picker.click();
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
