"""Record where torch.optim goes on the API's own mini-batches, so that the tests need no torch.

Start the server, then run `python scripts/make_batch_reference.py URL` with torch installed.
"""

import json
import sys
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import torch
from torch.nn import functional

TARGET = Path(__file__).parents[1] / "tests" / "models" / "batch_reference.json"
ROWS, HIDDEN, STEPS, RATE, L2 = 11, 2, 30, 0.05, 0.1
# The model, its number of classes, and its number of outputs.
MODELS = [
    ("logistic", 2, 1),
    ("hinge", 2, 1),
    ("least_squares", 4, 1),
    ("softmax", 3, 3),
    ("network", 2, 1),
    ("network", 3, 3),
]
# Our name: torch's class, its arguments, and the batch size.
RULES: dict[str, tuple[str, dict[str, Any], int]] = {
    "sgd": ("SGD", {}, 1),
    "momentum": ("SGD", {"momentum": 0.9}, 3),
    "adam": ("Adam", {}, 4),
}


def mean_loss(name: str, scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    if scores.shape[1] > 1:
        return functional.cross_entropy(scores, labels)
    score, target = scores[:, 0], labels.double()
    if name == "hinge":
        return functional.relu(1 - (2 * target - 1) * score).mean()
    if name == "least_squares":
        return functional.mse_loss(score, target)
    return functional.binary_cross_entropy_with_logits(score, target)


def last_point(request: dict[str, Any], batches: list[list[int]], outputs: int) -> list[float]:
    function = request["function"]
    features = torch.tensor(function["features"], dtype=torch.float64)
    labels = torch.tensor(function["labels"])
    point = torch.tensor(request["start"], dtype=torch.float64, requires_grad=True)
    kind, arguments, _ = RULES[request["optimizer"]]
    optimizer = getattr(torch.optim, kind)([point], lr=RATE, **arguments)
    for rows in batches:
        inputs, rest, squares = features[rows], point[:], torch.zeros((), dtype=torch.float64)
        for units in [HIDDEN] * ("hidden" in function) + [outputs]:
            size = units * (inputs.shape[1] + 1)
            layer, rest = rest[:size].reshape(units, -1), rest[size:]
            scores = functional.linear(inputs, layer[:, 1:], layer[:, 0])
            inputs, squares = scores.tanh(), squares + layer[:, 1:].square().sum()
        optimizer.zero_grad()
        torch.autograd.backward(
            mean_loss(function["model"], scores, labels[rows]) + L2 / 2 * squares
        )
        optimizer.step()
    return point.tolist()


def main(url: str) -> None:
    random, runs = np.random.default_rng(0), []
    for name, classes, outputs in MODELS:
        function = {
            "model": name,
            "features": random.normal(size=(ROWS, 2)).round(2).tolist(),
            "labels": (np.arange(ROWS) % classes).tolist(),
            "l2": L2,
        } | ({"hidden": HIDDEN} if name == "network" else {})
        start = httpx.post(f"{url}/fit", json={"function": function}).json()["suggested_start"]
        for optimizer, (_, _, size) in RULES.items():
            request = {"function": function, "start": np.round(start, 2).tolist(), "steps": STEPS}
            request |= {"optimizer": optimizer, "learning_rate": RATE, "batch_size": size}
            reply = httpx.post(f"{url}/trajectory", json=request | {"details": True})
            batches = reply.raise_for_status().json()["batches"]
            end = last_point(request, batches, outputs)
            runs.append({"request": request, "batches": batches, "end": end})
    rows = ",\n".join(json.dumps(run, separators=(",", ":")) for run in runs)
    TARGET.write_text(f'{{"torch": "{torch.__version__}", "runs": [\n{rows}\n]}}\n')


if __name__ == "__main__":
    main(sys.argv[1])
