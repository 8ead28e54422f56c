"""Random runs. mpmath, and further runs, try to refute whatever is said about them."""

import itertools
import random
import re

import numpy as np
import pytest

import descent_lab as dl
from descent_lab.optimizers.registry import OPTIMIZERS
from tests.analysis.runs.test_narration import resend
from tests.random_formulas import RandomFormula, case_count, random_formula

ONCE_WRONG = (1321, 1521, 3720, 4369)
PLACE = r"(\([^a-df-z()]*\)|-?\d[\d.e+-]*\d|-?\d)"


def random_run(seed):
    rng, formula = random.Random(seed), random_formula(seed)
    if rng.random() < 0.5:  # A bowl around it, so that more runs have a minimum to find.
        tree = formula.tree
        for axis in range(formula.dimension):
            tree = ("add", tree, ("power", ("variable", axis), rng.choice("224")))
        formula = RandomFormula(tree, formula.window)
    optimizer = OPTIMIZERS[rng.choice([*OPTIMIZERS, *["gd"] * 10, *["momentum"] * 3])]
    options = {}
    if "momentum" in optimizer.options:
        options["momentum"] = rng.choice([0.3, 0.9, 0.9, 0.99, 1.2])
    if "weight_decay" in optimizer.defaults and rng.random() < 0.1:
        options["weight_decay"] = rng.choice([0.1, 3])
    request = {
        "function": formula.text,
        "start": [round(rng.uniform(*side), rng.choice([0, 2, 2])) for side in formula.window],
        "optimizer": optimizer.name,
        "options": options,
        "learning_rate": rng.choice([None, float(f"{10 ** rng.uniform(-3, 0.7):.2g}")]),
        "steps": rng.choice([30, 300, 1000]),
        "schedule": rng.choice(["constant"] * 8 + ["cosine", "inverse", "step"]),
        "domain": formula.window if rng.random() < 0.8 else None,
    }
    if "noise" in optimizer.takes and rng.random() < 0.1:
        request["noise"] = 0.5
    bounds = np.tile([-np.inf, np.inf], (formula.dimension, 1))
    if "bounds" in optimizer.takes and rng.random() < 0.3:
        request["bounds"] = [
            [rng.choice([None, low, min(0, low)]), rng.choice([None, high, low + 0.5])]
            for low, high in formula.window
        ]
        given = np.array(request["bounds"], float)
        bounds = np.where(np.isnan(given), bounds, given)
        request["start"] = np.clip(request["start"], *bounds.T).tolist()
    return formula, request, bounds


def lowest_among(formula, points, bounds):
    values = (formula.value(point) for point in np.clip(points, *bounds.T))
    return min((value for value in values if value is not None), default=np.inf)


def ring(at, radius):
    rng = np.random.default_rng(0)
    ways = [*itertools.product([-1, 0, 1], repeat=len(at)), *rng.normal(size=(12, len(at)))]
    return at + radius * max(1, np.abs(at).max()) * np.array(ways)


def read_place(text):
    return np.array([float(number) for number in text.strip("()").split(",")])


def check_basin(formula, basin, window, bounds, rng):
    own = formula.value(basin.at)
    if own is None:  # Rounding put it just past the edge of a root.
        return
    # The place is a float, which at a cusp costs many digits of f.
    slack = 1e-13 * (1 + abs(own)) + 2 * abs(
        own - lowest_among(formula, ring(basin.at, 4e-16), bounds)
    )
    if lowest_among(formula, ring(basin.at, 1e-4), bounds) < own - slack:
        assert lowest_among(formula, ring(basin.at, 1e-8), bounds) >= own, "not even a narrow well"
    slack += 1e-7 * (1 + abs(own))
    if basin.global_:
        inside = rng.uniform(*np.transpose(window), (60, len(window)))
        assert lowest_among(formula, inside, bounds) >= own - slack
    if basin.everywhere:
        anywhere = rng.normal(size=(90, len(window))) * 10 ** rng.uniform(0, 3, (90, 1))
        assert lowest_among(formula, anywhere, bounds) >= own - slack
    if basin.lower_at is not None:
        assert (np.clip(basin.lower_at, *bounds.T) == basin.lower_at).all()
        assert lowest_among(formula, ring(basin.lower_at, 4e-16), bounds) < own


def check_limit(request, run):
    """Just above the stated rate, a ball put beside its place of rest must leave it."""
    calm = request | {"noise": 0, "tolerance": 0, "steps": 4000, "classify": False}
    start = run.basin.at if run.basin else run.points[-1]
    if run.stable_rate == 0 or request["options"].get("momentum", 0) >= 0.99:
        return
    rest = dl.trajectory(**calm | {"start": start, "learning_rate": run.stable_rate / 2}).points[-1]
    near = rest + 1e-8 * np.array([1, 0.7, -0.4])[: len(rest)] * max(1, np.abs(rest).max())
    above = dl.trajectory(**calm | {"start": near, "learning_rate": 1.05 * run.stable_rate})
    assert np.abs(above.points - rest).max() > 20 * np.abs(near - rest).max()


def check_words(formula, request, run, bounds):
    message, end = run.message, run.points[-1]
    if stated := re.search(rf"(?:settled|stopped|stayed|ball is) at {PLACE}", message):
        assert read_place(stated[1]) == pytest.approx(end, rel=1e-3, abs=2e-5)
    if "global" in message:
        assert run.basin.everywhere if run.basin else run.status == "diverged"
    if run.outcome in ("saddle", "maximum"):
        around = np.vstack([ring(end, radius) for radius in (1e-4, 1e-3, 1e-2, 0.03)])
        assert lowest_among(formula, around, bounds) < formula.value(end)
    if "gradient is zero there" in message:
        assert np.abs(run.gradients[-1]).max() < 1e-6
    if run.cause == "kink":
        assert re.search(r"abs|relu|max|min|sign|asin|acos|\^\(\d/\d\)", formula.text)
    if pole := re.search(rf"more steeply toward {PLACE}", message):
        near = np.vstack([ring(read_place(pole[1]), radius) for radius in (1e-3, 1e-5, 1e-7)])
        assert lowest_among(formula, near, bounds) < formula.value(end)
    elif run.cause == "no_minimum" and formula.dimension == 1 and run.status != "diverged":
        way = -np.sign(run.gradients[-1]) * np.geomspace(1e-3, 100, 60)[:, None]
        values = [formula.value(point) for point in end + way]
        known = list(itertools.takewhile(lambda value: value is not None, values))
        assert known == sorted(known, reverse=True)
    if run.status in ("cycle", "diverged") and request["schedule"] == "constant":
        longer = {"steps": 20 * request["steps"], "learning_rate": run.settings.learning_rate}
        # Far out on a tail, the gradient falls within the tolerance.
        assert dl.trajectory(**request | longer, classify=False).outcome in (None, "flat")


@pytest.mark.parametrize("seed", sorted({*range(case_count(60)), *ONCE_WRONG}))
def test_whatever_is_said_about_a_run_survives(seed):
    formula, request, bounds = random_run(seed)
    try:
        run = dl.trajectory(**request, advise=True)
    except dl.InvalidInput as refusal:
        assert refusal.field in ("start", "function")
        return
    for piece in run.advice:
        again = resend(request | {"classify": False}, piece.change)
        assert (again.status, again.values[-1]) == (piece.status, piece.value)
    if run.basin:
        check_basin(formula, run.basin, request["domain"], bounds, np.random.default_rng(seed))
    if run.stable_rate is not None and (run.basin or run.status == "converged"):
        check_limit(request, run)
    check_words(formula, request, run, bounds)
