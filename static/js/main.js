/** Runs after every file in features/. */

import { loadCatalogue } from "./catalogue.js";
import { startHooks } from "./open.js";
import { followAddress } from "./share/address.js";

await loadCatalogue();
for (const hook of startHooks) await hook();
await followAddress();
