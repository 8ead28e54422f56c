import assert from "node:assert/strict";
import { test } from "node:test";
import { DEFAULTS, pick } from "../../static/js/scene/schema.js";
import { shareable } from "../../static/js/scene/sharing.js";
import { after } from "./helpers.js";

const column = (name) => ({ name, kind: "number", values: [0, 1] });
const TABLE = { title: "marks.csv", columns: ["a", "secret", "y"].map(column) };
const PICKED = { names: ["a"], label: "y", standardize: true };
const OFFERED = { generator: "line", dataset: "spam", takesBatches: true };
const BUILT = [
  "modelBuilt",
  { model: "hinge" },
  { domain: [[0, 1]], start: [0], learning_rate: 1 },
];
const trained = after(
  DEFAULTS,
  ["uploadTable", TABLE, PICKED],
  ["changeModel", { model: "hinge" }],
  ["changeModel", { l2: 0.1 }],
  BUILT,
  ["chooseOptimizer", "adam"],
  ["changeSettings", { learning_rate: 0.2 }],
  ["moveBall", 0, [0.5]],
);

test("picking columns again keeps the model", () => {
  assert.deepEqual(after(trained, ["pickColumns", PICKED, PICKED]), trained);
  const more = after(trained, ["pickColumns", { ...PICKED, names: ["a", "secret"] }, PICKED]);
  assert.deepEqual(more.data_model, trained.data_model);
});

test("a visit to any view loses nothing", () => {
  const kept = ["data", "data_model", "optimizer", "learning_rate", "balls", "batch_size"];
  for (const view of ["regret", "batches", "staircase", "held_out"]) {
    const back = after(trained, ["openView", view, OFFERED], BUILT, ["openView", "fit", OFFERED]);
    assert.deepEqual(pick(back, kept), pick(trained, kept), view);
  }
});

test("a network suggests Adam, but only until the next model", () => {
  const network = after(DEFAULTS, ["openData", { data: { name: "xor" } }, "network"]);
  assert.equal(network.optimizer, "adam");
  assert.equal(after(network, ["changeModel", { model: "logistic" }]).optimizer, "gd");
  assert.equal(after(trained, ["changeModel", { model: "logistic" }]).optimizer, "adam");
});

test("no unpicked column is shared, from any corner of the scene", () => {
  const given = pick(trained, ["data", "data_features", "data_label"]);
  const scenes = [
    trained,
    after(trained, ["openView", "regret", OFFERED]),
    after(trained, ["amend", { challenge: { goal: "minimum", free: [], given } }]),
    after(trained, ["editData", { ...TABLE, notes: ["Read “secret” as numbers."] }]),
  ];
  for (const scene of scenes) {
    assert.match(JSON.stringify(scene), /secret/);
    assert.doesNotMatch(JSON.stringify(shareable(scene)), /secret/);
  }
});

test("a model gets a first ball, but not one in place of those that were removed", () => {
  assert.equal(after(DEFAULTS, ["uploadTable", TABLE, PICKED], BUILT).balls.length, 1);
  assert.deepEqual(after(trained, ["clearBalls"], BUILT).balls, []);
});
