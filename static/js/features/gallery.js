/** The menu of example functions. */

import { catalogue, exampleNamed } from "../catalogue.js";
import { showWhen } from "../controls.js";
import { byId, el, fill } from "../dom.js";
import { addSection, insertInOrder } from "../panels.js";
import { dispatch, render, scene } from "../scene.js";

const GROUPS = ["One variable", "Two variables", "More variables"];

const select = el("select", { id: "gallery", "aria-label": "Gallery" });
select.addEventListener("change", () => {
  const example = exampleNamed(select.value);
  if (example) dispatch("openExample", example);
});
insertInOrder(byId("formula-bar"), select, 20);

render([catalogue], () => {
  const groups = GROUPS.map((label, index) => {
    const members = catalogue.value.functions.filter(
      ({ domain }) => Math.min(domain.length, GROUPS.length) === index + 1,
    );
    const options = members.map(({ name, title }) => el("option", { value: name }, title));
    return options.length > 0 && el("optgroup", { label }, ...options);
  });
  fill(select, el("option", { value: "", disabled: true }, "Gallery"), ...groups);
});

const point = el("p", { class: "hint", "data-answer": true });
showWhen(["example"], () => scene.example, addSection("descend", 95, point));

render([catalogue, "example"], () => {
  const example = exampleNamed(scene.example);
  select.value = example?.name ?? "";
  fill(point, example && el("b", {}, `${example.title}. `), example?.point);
});
