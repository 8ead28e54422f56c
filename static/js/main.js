/** Runs after every file in features/. */

import { catalogue, loadCatalogue } from "./catalogue.js";
import { openExample, startHooks } from "./open.js";
import { functionIsDerived, scene } from "./scene.js";

await loadCatalogue();
for (const hook of startHooks) await hook();
if (scene.function === null && !functionIsDerived()) openExample(catalogue.value.functions[0]);
