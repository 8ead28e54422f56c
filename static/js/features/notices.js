/** Says when the server is slow, lost, or has refused something. */

import { complaint, connected, Refusal, slowRequests, warning } from "../api.js";
import { iconButton, showWhen } from "../controls.js";
import { byId, el, fill } from "../dom.js";
import { render, SUBJECT, subscribe, watch } from "../scene.js";
import { onGesture } from "../share/gestures.js";

const LOST = "The server is not answering. The page will catch up as soon as it is back.";

/** @param {string} message @param {() => void} dismiss */
const notice = (message, dismiss) =>
  el("p", { class: "notice" }, message, iconButton("Dismiss", "close", dismiss));

render([connected, complaint, warning], () => {
  fill(
    byId("notices"),
    !connected.value && el("p", { class: "notice" }, LOST),
    complaint.value && notice(complaint.value.message, () => complaint.set(null)),
    warning.value && notice(warning.value, () => warning.set("")),
  );
});

watch([...SUBJECT, "domain"], () => complaint.set(null));

// What was said of one action is over when the user's next action changes the scene.
let earlier = complaint.value;
onGesture(() => {
  earlier = complaint.value;
});
subscribe(() => {
  if (complaint.value === earlier && !(earlier instanceof Refusal && earlier.standing))
    complaint.set(null);
});

byId("top").append(
  showWhen(
    [slowRequests, connected],
    () => slowRequests.value && connected.value,
    el("div", { id: "busy", role: "progressbar", "aria-label": "Computing" }),
  ),
);
