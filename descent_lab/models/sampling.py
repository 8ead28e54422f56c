"""Random parts of the data: batches for a gradient, and rows held out from a fit."""

from dataclasses import replace
from typing import Any

import numpy as np

from descent_lab import work
from descent_lab.errors import InvalidInput
from descent_lab.models.examples import Examples
from descent_lab.models.fitting.fit import fit
from descent_lab.models.model import Model
from descent_lab.objective import Array


def batch_gradients(model: Model, point: Array, size: int, count: int, seed: int) -> dict[str, Any]:
    size, advice = min(size, model.examples), "`count` or `batch_size`"
    work.claim_reply(count * (size + model.dimension), advice)
    work.claim(count * (2e4 + 4 * size * model.cost / model.examples) + 20 * model.examples, advice)
    random = np.random.default_rng(seed)
    batches: list[Any] = []
    while len(batches) < count:
        order = random.permutation(model.examples)
        batches += [order[first : first + size] for first in range(0, len(order), size)[:count]]
    del batches[count:]
    gradients = np.array([model.batch_gradient(point, rows) for rows in batches])
    gradient = model.gradients(point[None])[1][0]
    spread = np.sqrt(np.mean(np.sum((gradients - gradient) ** 2, axis=1)))
    return {"gradient": gradient, "batches": batches, "gradients": gradients, "spread": spread}


def hold_out(model: Model, fraction: float, degrees: list[int], seed: int) -> dict[str, Any]:
    """Fit the rows that are not held out, once for each degree, and score both parts."""
    if model.examples < 2:
        raise InvalidInput("Holding rows out takes at least two.", "function")
    held = min(max(1, round(fraction * model.examples)), model.examples - 1)
    work.claim_reply(model.examples, "the number of rows")
    order = np.random.default_rng(seed).permutation(model.examples)
    rows = {"training": np.sort(order[held:]), "held_out": np.sort(order[:held])}
    parts = {name: model.data.take(chosen) for name, chosen in rows.items()}
    fits = []
    for degree in degrees:
        trained = Model(replace(model.config, degree=degree), parts["training"])
        fits.append(_scored(trained, parts))
    scaling = {"mean": trained.mean, "scale": trained.scale} if model.config.standardize else {}
    return {f"{name}_rows": chosen for name, chosen in rows.items()} | {"fits": fits} | scaling


def _scored(trained: Model, parts: dict[str, Examples]) -> dict[str, Any]:
    found = fit(trained)
    entry: dict[str, Any] = {
        "degree": trained.config.degree,
        "exists": found.exists,
        "weights": found.point,
        "message": found.message,
    }
    for name, part in parts.items():
        scorer = trained.on(part)
        entry[f"{name}_loss"] = scorer.values(found.point[None])[0]
        entry[f"{name}_error_rate"] = scorer.error_rate(found.point)
    return entry
