"""The library and the page turn a scene into the same requests."""

import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from descent_lab.lessons.scenes import ball_requests, subject_of
from descent_lab.optimizers.registry import OPTIMIZERS
from descent_lab.scene import fields_with

IN_THE_PAGE = """
import { readFileSync } from "node:fs";
import { ballRequests } from "../../static/js/scene/requests.js";
import { DEFAULTS } from "../../static/js/scene/schema.js";
const { scenes, optimizers } = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(scenes.map((one) => ballRequests({ ...DEFAULTS, ...one }, optimizers))));
"""


def random_scene(rng):
    def settings():
        chosen = {name: rng.randrange(5) for name in fields_with("setting")}
        chosen["optimizer"] = rng.choice(list(OPTIMIZERS))
        return dict(rng.sample(sorted(chosen.items()), rng.randrange(len(chosen))))

    def ball():
        extras = [{}, {"settings": settings()}, {"stream": 7}]
        return {"start": [rng.random()]} | rng.choice(extras)

    about = {"function": "a x^2", "parameters": rng.choice([{}, {"a": 2}])}
    return about | settings() | {"balls": [ball() for _ in range(rng.randrange(4))]}


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_both_sides_send_the_same_runs():
    scenes = [random_scene(random.Random(seed)) for seed in range(300)]
    optimizers = [{"name": name, "takes": entry.takes} for name, entry in OPTIMIZERS.items()]
    printed = subprocess.check_output(
        ["node", "--import", "./setup.js", "--input-type=module", "--eval", IN_THE_PAGE],
        input=json.dumps({"scenes": scenes, "optimizers": optimizers}),
        cwd=Path(__file__).parents[1] / "page",
        encoding="utf-8",
    )
    assert json.loads(printed) == [ball_requests(scene, subject_of(scene)) for scene in scenes]
