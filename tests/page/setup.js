/** Stands in for the one element of the page that the scene's logic reads: its schema. */

import { readFileSync } from "node:fs";

const schema = new URL("../../descent_lab/scene/schema.json", import.meta.url);
globalThis.document = { getElementById: () => ({ textContent: readFileSync(schema, "utf8") }) };
