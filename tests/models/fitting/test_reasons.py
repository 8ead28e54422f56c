"""Each sentence of a fit is checked against what it claims."""

import re
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog

from descent_lab.models.fitting.fit import fit


def separable(first, second):
    rows = np.vstack([np.c_[first, np.ones(len(first))], -np.c_[second, np.ones(len(second))]])
    return linprog(0 * rows[0], -rows, -np.ones(len(rows)), bounds=(None, None)).success


def test_classes_said_to_be_separable_are(model):
    random, said = np.random.default_rng(0), 0
    for _ in range(60):
        labels = np.arange(16) % 4
        features = random.normal(2 * random.normal(size=(4, 2))[labels]).round(1)
        message = fit(model("softmax", features, labels)).message
        pairs = combinations(range(4), 2) if "classes are separable" in message else []
        if named := re.match(r"The class (\d) can be separated from (\d|each)", message):
            one, said = int(named[1]), said + 1
            others = set(range(4)) - {one} if named[2] == "each" else {int(named[2])}
            pairs = [(one, other) for other in others]
        assert all(separable(features[labels == a], features[labels == b]) for a, b in pairs)
    assert said > 20


def test_a_remembered_fit_names_the_callers_own_classes(model):
    for names in ("abc", "xyz"):
        found = fit(model("softmax", [0, 5, 6, 7, 8], [names[k] for k in (0, 1, 2, 1, 2)]))
        assert found.message.startswith(f"The class '{names[0]}' can be separated from each other")


def test_examples_on_the_boundary_are_not_counted_as_improving(model):
    found = fit(model("logistic", [0, 1, 1, 2], [0, 0, 1, 1]))
    assert "fits 2 of the 4 examples better and none worse" in found.message


def test_without_an_intercept_nothing_is_said_of_other_boundaries(model):
    # A cut at 2.5 would make no mistake.
    found = fit(model("zero_one", [1, 2, 3], [0, 0, 1], intercept=False))
    assert found.message == "These weights make 1 mistake, and no other weights make fewer."


def test_a_setting_that_is_on_is_not_advised(model):
    x = np.r_[np.linspace(0, 1e-3, 30), 1]
    found = fit(model("least_squares", x, np.sin(np.arange(31)), degree=5, standardize=True))
    assert "Rounded to floats" in found.message
    assert "standardize" not in found.message


@pytest.mark.parametrize("intercept", [True, False])
def test_the_typeset_penalty_leaves_out_what_the_loss_does(model, intercept):
    latex = model("logistic", [1, 2], [0, 1], l2=1, intercept=intercept).describe()["latex"]
    assert latex.endswith(r"\|w\|^2") != intercept
