import assert from "node:assert/strict";
import { test } from "node:test";
import { ballRequests } from "../../static/js/scene/requests.js";
import { DEFAULTS, FIELDS, sift } from "../../static/js/scene/schema.js";
import { shareable } from "../../static/js/scene/sharing.js";
import { after, OPTIMIZERS, reading, sceneOf } from "./helpers.js";

const READINGS = [["x"], ["x", "y"], ["s", "x"], ["w"]].map((names) =>
  reading(names.join("+"), names),
);
const TABLE = {
  columns: ["a", "secret", "y"].map((name) => ({ name, kind: "number", values: [0, 1] })),
};
const OFFERED = { generator: "line", dataset: "spam", takesBatches: true };
const MODEL = { model: "hinge" };
const BUILT = ["modelBuilt", MODEL, { domain: [[0, 1]], start: [0], learning_rate: 1 }];

let state = 1;
/** Park and Miller's generator. */
function anyOf(list) {
  state = (state * 16807) % 2147483647;
  return list[state % list.length];
}

function anyEvent(scene) {
  const was = READINGS.find(({ text }) => text === scene.function) ?? null;
  const dimension = was?.variables.length ?? 1;
  const point = Array.from({ length: dimension }, () => anyOf([-1, 0, 2]));
  const index = anyOf([...scene.balls.keys()]);
  const always = [
    ["typeFormula", anyOf(READINGS), { scene, reading: was }],
    ["uploadTable", TABLE, { names: ["a"], label: "y", standardize: true }],
    ["chooseOptimizer", anyOf(OPTIMIZERS).name],
    ["changeSettings", { [anyOf(["noise", "seed", "learning_rate"])]: anyOf([null, 1, 2]) }],
    ["setBound", { variable: 0, side: 0, dimension }, anyOf([null, -3])],
    ["choose", { experiment: anyOf([null, "rain", "odds", "race"]) }],
    ...Array(3).fill(["addBall", point]),
  ];
  const withBalls = [
    ["removeBall", index],
    ["moveBall", index, point],
    ["choose", { selected: index }],
    ["clearBalls"],
  ];
  const withData = [
    ["openView", anyOf(FIELDS.data_view.enum), OFFERED],
    ["changeModel", { l2: 1 }],
    ["changeModel", MODEL],
  ];
  return anyOf([
    ...always,
    ...(scene.balls.length ? withBalls : []),
    ...(scene.data ? [...withData, ...withData] : []),
    ...(scene.experiment === "odds" ? [["rollSample", point, { noise: 9 }]] : []),
    ...(scene.experiment === "race" && scene.balls.length ? [["addRacer"]] : []),
  ]);
}

/** The scene once the server has filled in what was left to it. */
const built = (scene) =>
  after(scene, ...(scene.data && !scene.function ? [BUILT] : []), [
    "suggest",
    { learning_rate: 1 },
  ]);

test("after any 20,000 events, the scene is valid and its link asks for the same runs", () => {
  let scene = after(DEFAULTS, ["typeFormula", READINGS[0], { scene: DEFAULTS, reading: null }]);
  for (let count = 0; count < 20_000; count++) {
    const event = anyEvent(scene);
    scene = built(after(scene, event));
    const [where, link] = [`${count}: ${event[0]}`, JSON.stringify(shareable(scene))];
    const requests = ballRequests(scene, OPTIMIZERS);
    assert.deepEqual(sift(scene).rejected, [], where);
    assert.doesNotMatch(link, /secret/, where);
    assert.deepEqual(ballRequests(built(sceneOf(JSON.parse(link))), OPTIMIZERS), requests, where);
    assert.equal(new Set(requests.map(({ ball }) => ball)).size, requests.length, where);
  }
});
