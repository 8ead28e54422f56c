/** The optimizer, its rate and its steps move to the Many balls panel while that is open. */

import { byId } from "../dom.js";
import { ACTIVE } from "../many/experiment.js";
import { insertInOrder } from "../panels.js";
import { scene, watch } from "../scene.js";
import { mainSettings } from "./descend.js";

const homeOrder = Number(mainSettings.dataset.order);

watch(ACTIVE, () => {
  // Racers have settings of their own.
  const away = scene.panel === "many" && scene.experiment !== "race";
  const panel = byId(away ? "panel-many" : "panel-descend");
  if (mainSettings.parentElement !== panel)
    insertInOrder(panel, mainSettings, away ? 90 : homeOrder);
});
