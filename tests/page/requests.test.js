import assert from "node:assert/strict";
import { test } from "node:test";
import { ballRequests, swarmRequest, windowInBounds } from "../../static/js/scene/requests.js";
import { OPTIMIZERS, sceneOf } from "./helpers.js";

test("a ball's settings override the scene's, and another optimizer inherits no rate", () => {
  const balls = [{ start: [1] }, { start: [2], settings: { optimizer: "adam", steps: 5 } }];
  const scene = sceneOf({ function: "x^2", balls, learning_rate: 0.1, seed: 3 });
  const shared = { function: "x^2", seed: 3 };
  assert.deepEqual(ballRequests(scene, OPTIMIZERS), [
    { ...shared, ball: 0, start: [1], optimizer: "gd", learning_rate: 0.1, steps: 300 },
    { ...shared, ball: 1, start: [2], optimizer: "adam", steps: 5 },
  ]);
});

test("a swarm puts each start at the place of its stream", () => {
  const scene = sceneOf({ function: "x", balls: [{ start: [7], stream: 2 }, { start: [8] }] });
  const { starts } = swarmRequest(ballRequests(scene, OPTIMIZERS));
  assert.deepEqual(starts.slice(1), [[8], [7]]);
});

test("only bounds that are in force narrow the window", () => {
  const within = (optimizer, low) =>
    windowInBounds(sceneOf({ optimizer, domain: [[-2, 2]], bounds: [[low, null]] }), OPTIMIZERS);
  assert.deepEqual(
    [within("gd", 1), within("gd", 3), within("bfgs", 1)],
    [[[1, 2]], null, [[-2, 2]]],
  );
});
