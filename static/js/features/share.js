/** The Share menu's links and scene files. */

import { showWhen } from "../controls.js";
import { el } from "../dom.js";
import { confidentialTables } from "../share/consent.js";
import { showEmbedCode } from "../share/embedding.js";
import { copyLink, saveFile, withLink } from "../share/links.js";
import { addShareGroup } from "../share/menu.js";
import { ONLY_HERE, onThisComputer, showCode } from "../share/room.js";
import { openSceneFile } from "../share/saving.js";
import { addShortcut } from "../shortcuts.js";

function openFile() {
  const picker = el("input", { type: "file", accept: ".json,application/json" });
  picker.addEventListener("change", () => picker.files?.[0] && openSceneFile(picker.files[0]));
  picker.click();
}

const links = addShareGroup("Link", 10, [
  { label: "Copy link", run: () => copyLink(onThisComputer() ? ONLY_HERE : "") },
  { label: "QR code for the room", run: showCode },
  { label: "Embed in a page", run: () => withLink(showEmbedCode) },
]);

const holdsData = el(
  "p",
  { class: "hint holds-data" },
  "These hold the picked columns of your file.",
);
links.append(showWhen(["data", "challenge"], () => confidentialTables().length, holdsData));

addShareGroup("Scene file", 20, [
  { label: "Save to a file", run: saveFile },
  { label: "Open a file", run: openFile },
]);

addShortcut({ group: "Presenting", keys: ["Q"], does: "QR code for the room", run: showCode });
