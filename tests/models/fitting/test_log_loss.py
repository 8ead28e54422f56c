import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression

from descent_lab.models.fitting.fit import fit

# The fit of labels 0, 1, 0, 1 at x = 1, 2, 3, 4, by mpmath.
ALTERNATING = [-2.270460656400238, 0.9081842625600951]


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("l2", [0, 0.05])
def test_agrees_with_scikit_learn(model, noisy_classes, classes, intercept, l2):
    features, labels = noisy_classes(300, 4, classes)
    features = (features + 1) * [0.05, 1, 3, 40]
    name = "logistic" if classes == 2 else "softmax"
    found = fit(model(name, features, labels, intercept=intercept, l2=l2))
    strength = 1 / (300 * l2) if l2 else np.inf
    peer = LogisticRegression(
        C=strength, fit_intercept=intercept, solver="newton-cholesky", tol=1e-12
    ).fit(features, labels)
    expected = np.column_stack([peer.intercept_, peer.coef_])[:, 1 - intercept :]
    assert found.exists
    assert found.point == pytest.approx(expected.ravel(), abs=1e-7)


def separation_by_linear_programme(design, labels):
    identity = np.eye(max(2, labels.max() + 1))
    pairs = np.array(
        [
            np.outer(identity[label] - rival, row).ravel()
            for row, label in zip(design, labels, strict=True)
            for rival in np.delete(identity, label, axis=0)
        ]
    )
    count, size = pairs.shape
    raised = -linprog(
        np.r_[np.zeros(size), -np.ones(count)],
        np.c_[-pairs, np.eye(count)],
        np.zeros(count),
        bounds=[(None, None)] * size + [(0, 1)] * count,
    ).fun
    return {0: None, count: "complete"}.get(round(raised), "quasi")


def test_separation_agrees_with_a_linear_programme_in_any_units(model):
    seen = set()
    for seed in range(120):
        random = np.random.default_rng(seed)
        rows, width, classes = random.integers([3, 1, 2], [25, 4, 5])
        features = random.integers(-2, 3, (rows, width))
        scores = features @ random.normal(size=(width, classes))
        winners = random.normal(scores, 2).argmax(axis=1)
        labels = np.unique(winners, return_inverse=True)[1]
        expected = separation_by_linear_programme(np.c_[np.ones(rows), features], labels)
        moved = (features + 1000) * 2.0 ** random.integers(-25, 25, width)
        loss = model("softmax" if labels.max() > 1 else "logistic", moved, labels)
        found = fit(loss)
        assert (found.exists, found.separation) == (expected is None, expected), seed
        assert loss.values(found.point[None])[0] == pytest.approx(found.loss, abs=1e-7), seed
        seen.add(expected)
    assert seen == {None, "quasi", "complete"}


@pytest.mark.parametrize(
    ("features", "labels", "settings", "infimum"),
    [
        ([-2, -1, 1, 2], [0, 0, 1, 1], {}, 0),
        ([0, 5, 5 + 1e-9, 6, 7], [0, 0, 1, 1, 1], {}, 0),
        ([1, 2, 2, 3], [0, 0, 1, 1], {}, np.log(2) / 2),
        ([0, 0, 0, 1], [0, 1, 1, 1], {}, (3 * np.log(3) - 2 * np.log(2)) / 4),
        ([1, 2, 3], [1, 1, 1], {}, 0),
        ([1, 2, 3], [0, 0, 0], {"l2": 1}, 0),
    ],
)
def test_no_minimiser(model, features, labels, settings, infimum):
    optimum = model("logistic", features, labels, **settings).optimum()
    assert (optimum.exists, optimum.point) == (False, None)
    assert optimum.value == pytest.approx(infimum, abs=1e-12)


@pytest.mark.parametrize("far", [1e3, 1e6, 1e15, 1e100])
def test_an_outlier_on_its_own_side_changes_nothing(model, far):
    found = fit(model("logistic", [1, 2, 3, 4, far], [0, 1, 0, 1, 1]))
    assert found.exists
    assert found.point == pytest.approx(ALTERNATING)


def test_the_least_overlap_gives_a_minimiser(model):
    assert fit(model("logistic", [0, 5, 5 + 1e-9, 6, 7], [0, 1, 0, 1, 1])).exists


def test_collinear_and_constant_columns_share_the_weight(model):
    found = fit(model("logistic", [[x, 2 * x, 0.1] for x in (1, 2, 3, 4)], [0, 1, 0, 1]))
    intercept, slope = ALTERNATING
    assert found.point == pytest.approx([intercept, slope / 5, 2 * slope / 5, 0])
    assert not found.unique


def test_features_of_nothing_but_zeros(model):
    found = fit(model("logistic", [0, 0], [0, 1], intercept=False))
    assert (found.exists, found.point.tolist(), found.loss) == (True, [0], np.log(2))
