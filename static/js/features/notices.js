/** Says when the server is slow, lost, or has refused something. */

import { complaint, connected, slowRequests } from "../api.js";
import { iconButton, showWhen } from "../controls.js";
import { byId, el, fill } from "../dom.js";
import { render, SUBJECT, watch } from "../scene.js";

const LOST = "The server is not answering. The page will catch up as soon as it is back.";

render([connected, complaint], () => {
  const dismiss = iconButton("Dismiss", "close", () => complaint.set(null));
  fill(
    byId("notices"),
    !connected.value && el("p", { class: "notice" }, LOST),
    complaint.value && el("p", { class: "notice" }, complaint.value.message, dismiss),
  );
});

watch([...SUBJECT, "domain"], () => complaint.set(null));

byId("top").append(
  showWhen(
    [slowRequests, connected],
    () => slowRequests.value && connected.value,
    el("div", { id: "busy", role: "progressbar", "aria-label": "Computing" }),
  ),
);
