/** Runs after every file in features/. */

import { catalogue, loadCatalogue } from "./catalogue.js";
import { openExample, startHooks } from "./open.js";
import { scene } from "./scene.js";

await loadCatalogue();
for (const hook of startHooks) await hook();
if (scene.function === null) openExample(catalogue.value.functions[0]);
