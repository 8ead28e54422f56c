"""When a script changes on purpose, check it anew with scripts/make_script_reference.py."""

import ast
import json
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from tests.export.printing import points_in

RUNS = json.loads(Path(__file__).with_name("script_reference.json").read_text())["runs"]


def script_for(client, request):
    reply = client.post("/code", json=request | {"language": "pytorch"})
    return reply.raise_for_status().json()["code"]


def assert_same_path(client, request, printed):
    ours = client.post("/trajectory", json=request).json()["points"]
    np.testing.assert_allclose(points_in(printed), ours, rtol=1e-9, atol=1e-11)
    assert float(printed.split()[-1]) < 1e-9


@pytest.mark.parametrize("name", RUNS)
def test_the_script_is_the_one_that_torch_ran_and_the_paths_agree(client, name):
    run = RUNS[name]
    # The last digits of our own end point depend on the processor.
    today, verified = (
        re.sub("(?m)^lab_end = .*", "", script)
        for script in (script_for(client, run["request"]), run["script"])
    )
    assert today == verified
    assert_same_path(client, run["request"], run["printed"])


@pytest.mark.skipif(not find_spec("torch"), reason="needs PyTorch")
def test_torch_follows_our_paths(client):
    requests = [run["request"] for run in RUNS.values()]
    # One process for all, since importing torch takes seconds.
    runner = "import json, sys\nfor code in json.load(sys.stdin): exec(code, {}); print('---')"
    scripts = json.dumps([script_for(client, request) for request in requests])
    printed = subprocess.check_output([sys.executable, "-c", runner], input=scripts, text=True)
    for request, output in zip(requests, printed.split("---\n")[:-1], strict=True):
        assert_same_path(client, request, output)


def test_users_names_and_line_breaks_stay_out_of_the_code(client):
    request = {"function": "f(exit, quit) = exit^2 +\r\nquit^2 + a", "start": [1, 1]}
    code = ast.unparse(ast.parse(script_for(client, request)))
    assert "return x1 ** 2 + x2 ** 2 + 1" in code
    assert not re.search("exit|quit", code)


def test_labels_stay_out_of_the_script(client):
    model = {"model": "logistic", "features": [1, 2, 3], "labels": ["cat'\n", "dog", "cat'\n"]}
    script = script_for(client, {"function": model, "steps": 2})
    assert "labels = torch.tensor([0.0, 1.0, 0.0])" in script
    assert not re.search("cat|dog", script)


def test_a_long_deep_formula_gives_short_lines_that_python_can_read(client):
    text = "sin(" * 150 + "x" + ")" * 150 + "".join(f" + cos({k} x)" for k in range(2, 200))
    tree = ast.parse(script_for(client, {"function": text, "steps": 1, "learning_rate": 0.1}))
    assert max(map(len, ast.unparse(tree).splitlines())) < 160
