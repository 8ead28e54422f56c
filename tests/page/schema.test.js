import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { DEFAULTS, OMITTED, pick, sift } from "../../static/js/scene/schema.js";

const frozen = (name) =>
  JSON.parse(readFileSync(new URL(`../browser/frozen/${name}`, import.meta.url), "utf8"));

test("a field that a version 1 link leaves out means what it always did", () => {
  const then = frozen("omitted-v1.json");
  assert.deepEqual(pick(OMITTED, Object.keys(then)), then);
});

test("the defaults and the frozen scenes are valid", () => {
  const saved = [...frozen("links-v1.json"), frozen("scene-v1.json")].map(({ scene }) => scene);
  for (const scene of [DEFAULTS, ...saved]) assert.deepEqual(sift(scene).rejected, []);
});

test("each kind of bad value is named", () => {
  const column = (values) => ({ name: "a", kind: "number", values });
  const bad = {
    ...{ steps: 1.5, lambda: 2, slope: null, panel: "none", constructor: 1, domain: [[1, 1]] },
    ...{ bounds: [[0]], balls: [{ start: [0], colour: 1 }], chord: { a: [0] } },
    data: { columns: [column([1]), column([1, 2])] },
    challenge: { goal: "minimum", free: [], given: { steps: 3 } },
  };
  assert.deepEqual(sift({ ...bad, seed: 2 }), { kept: { seed: 2 }, rejected: Object.keys(bad) });
});
