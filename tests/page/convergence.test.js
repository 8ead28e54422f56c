import assert from "node:assert/strict";
import { test } from "node:test";
import { decadesOf, lowestOf, MEASURES } from "../../static/js/convergence/measures.js";
import { logTicks } from "../../static/js/picture/log-ticks.js";

const found = (value, minimisers, source = "lowest_found") => ({
  ...{ value, minimisers, source },
  is_minimum: true,
  resolution: 1e-15,
});

test("several balls share the lowest f*, and every place where it was found", () => {
  const shared = lowestOf([found(2, [[5]]), found(-1, [[1]]), found(-1, [[-1]])]);
  assert.equal(shared.value, -1);
  assert.deepEqual(shared.minimisers, [[1], [-1]]);
  assert.equal(lowestOf([found(0, [[0]], "window"), found(-1, [[9]])]).source, "lowest_found");
  assert.equal(lowestOf([found(0, [[0]]), found(0, null)]).minimisers, null);
});

test("a gap within rounding is 0, and one below f* has no height", () => {
  const gap = MEASURES.gap({ values: [3, -1 + 4e-16, -1 - 4e-16, -2, null] }, found(-1, null));
  assert.deepEqual([0, 1, 2].map(gap), [4, 0, 0]);
  assert.ok([3, 4].every((k) => Number.isNaN(Math.log10(gap(k)))));
});

test("a path's own lowest point is not drawn as an arrival", () => {
  const reached = { ...found(1, [[7]]), is_minimum: false };
  assert.deepEqual([0, 1].map(MEASURES.gap({ values: [3, 1] }, reached)), [2, NaN]);
  assert.equal(MEASURES.distance({ points: [[0], [7]] }, reached), null);
});

test("a run that blows up does not flatten the others", () => {
  assert.deepEqual(
    decadesOf([
      [0, -8, -Infinity],
      [0, 300],
    ]),
    [-8, 8],
  );
  assert.deepEqual(decadesOf([[1, -Infinity]]), [0.5, 1.5]);
});

test("log ticks are written in full", () => {
  assert.deepEqual(logTicks([0.6, 1.8], 5).ticktext, ["5", "10", "20", "50"]);
  assert.deepEqual(logTicks([-10, 1], 4).ticktext.slice(-2), ["10<sup>−3</sup>", "1"]);
});

test("over any range, at least two ticks say what they mark", () => {
  const read = (text) =>
    Number(
      text
        .replace("−", "-")
        .replace(/^10</, "1×10<")
        .replace(/×10<sup>(.*)<\/sup>/, "e$1"),
    );
  for (let low = -140.13; low < 20; low += 3.71) {
    for (const span of [0.01, 0.3, 0.7, 1, 1.3, 1.9, 2.6, 7, 19, 33, 61, 280]) {
      const { tickvals, ticktext } = logTicks([low, low + span], 5);
      assert.ok(tickvals.length >= 2 && tickvals.length <= 6, `${low} ${span}: ${ticktext}`);
      tickvals.forEach((value, k) => {
        assert.ok(Math.abs(read(ticktext[k]) / value - 1) < 1e-9, ticktext[k]);
        assert.ok(Math.abs(Math.log10(value) - low - span / 2) <= span / 2 + 1e-9);
      });
    }
  }
});
