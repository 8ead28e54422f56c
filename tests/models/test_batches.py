import json
from pathlib import Path

import pytest

RUNS = json.loads(Path(__file__).with_name("batch_reference.json").read_text())["runs"]


@pytest.mark.parametrize(
    "run",
    RUNS,
    ids=lambda run: f"{run['request']['function']['model']}-{run['request']['optimizer']}",
)
def test_mini_batch_paths_agree_with_torch(client, run):
    plain, detailed = (
        client.post("/trajectory", json=run["request"] | {"details": details}).json()
        for details in (False, True)
    )
    assert detailed["batches"] == run["batches"], "run scripts/make_batch_reference.py again"
    for reply in (plain, detailed):
        assert reply["points"][-1] == pytest.approx(run["end"], rel=1e-9, abs=1e-11)
