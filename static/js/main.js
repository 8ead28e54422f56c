/** Runs after every file in features/. */

import { loadCatalogue } from "./catalogue.js";
import { followAddress } from "./share/address.js";
import { startHooks } from "./start.js";

await loadCatalogue();
for (const hook of startHooks) await hook();
await followAddress();
