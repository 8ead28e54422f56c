import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNumber, parsePoint } from "../../static/js/typed-numbers.js";

test("numbers are read as people write them", () => {
  const written = {
    ...{ "1/10": 0.1, "10^-3": 0.001, "10^(-3)": 0.001, "10**-3": 0.001, "-10^2": -100 },
    ...{ "3 × 10⁻¹": 0.3, "2*10^3": 2000, "1e-3": 0.001, "−2": -2, "0,5": 0.5, "0,001": 0.001 },
    ...{ ".5": 0.5, "5.": 5, " -1 / 4 ": -0.25, "1/10^3": 0.001 },
  };
  for (const [text, value] of Object.entries(written)) assert.equal(parseNumber(text), value, text);
});

test("what is doubtful is no number", () => {
  for (const text of [
    "",
    "1,000",
    "1 000",
    "1/",
    "1/0",
    "1/2/3",
    "0x1f",
    "1e",
    "1e999",
    "1 2",
    "2^",
  ]) {
    assert.ok(Number.isNaN(parseNumber(text)), text);
  }
});

test("a count may have thousands separators", () => {
  assert.deepEqual(
    ["1,000", "10 000", "1,5"].map((text) => parseNumber(text, true)),
    [1000, 10_000, 1.5],
  );
});

test("a point needs a number for each variable", () => {
  for (const text of ["0.5, -1", "(1/2, −1)", "0.5 -1", "0,5; -1"]) {
    assert.deepEqual(parsePoint(text, 2), [0.5, -1], text);
  }
  assert.deepEqual(
    [parsePoint("0,5", 1), parsePoint("1,", 2), parsePoint("1", 2)],
    [[0.5], null, null],
  );
});
