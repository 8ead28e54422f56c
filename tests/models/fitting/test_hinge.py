import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.datasets import load_digits
from sklearn.svm import SVC, LinearSVC

from descent_lab.models.fitting.fit import fit


@pytest.mark.parametrize("seed", range(20))
def test_agrees_with_the_simplex_method(model, noisy_classes, seed):
    features, labels = noisy_classes(30, 3, seed=seed)
    features = features.round() if seed % 2 else features
    rows = np.c_[np.ones(30), features] * (2 * labels - 1)[:, None]
    least = linprog(
        np.r_[np.zeros(4), np.ones(30) / 30],
        np.c_[-rows, -np.eye(30)],
        -np.ones(30),
        bounds=[(None, None)] * 4 + [(0, None)] * 30,
    ).fun
    loss = model("hinge", features * [1e-6, 1, 1e6], labels)
    found = fit(loss)
    assert [found.loss, *loss.values(found.point[None])] == pytest.approx([least] * 2, abs=1e-11)


def test_agrees_with_scikit_learn(model, noisy_classes):
    features, labels = noisy_classes(80, 3)
    # LIBSVM keeps its products in single precision, which holds these exactly.
    features = np.round(features * 16) / 16
    peer = SVC(kernel="linear", C=1 / 8, tol=1e-10).fit(features, labels)
    found = fit(model("hinge", features, labels, l2=0.1))
    assert found.point == pytest.approx(np.r_[peer.intercept_, peer.coef_[0]], abs=1e-7)
    assert found.unique
    peer = LinearSVC(loss="hinge", C=1 / 8, fit_intercept=False, tol=1e-10, max_iter=10**6)
    found = fit(model("hinge", features, labels, l2=0.1, intercept=False))
    assert found.point == pytest.approx(peer.fit(features, labels).coef_[0], abs=1e-7)


@pytest.mark.parametrize(
    ("features", "labels", "settings", "least", "unique"),
    [
        ([-2, -1, 1, 2], [0, 0, 1, 1], {}, 0, False),
        ([0, 5, 5 + 1e-6, 6, 7], [0, 0, 1, 1, 1], {}, 0, False),
        ([-2, -1, 1, 2], [0, 0, 1, 1], {"l2": 0.01}, 0.005, True),
        ([1, 2, 3, 4], [0, 1, 0, 1], {}, 2 / 3, True),
        ([1, 2, 2, 3], [0, 0, 1, 1], {}, 0.5, False),
        ([1, 2], [1, 1], {"l2": 1}, 0, False),
        ([0, 0], [0, 1], {"intercept": False}, 1, False),
    ],
)
def test_hand_worked_minima(model, features, labels, settings, least, unique):
    found = fit(model("hinge", features, labels, **settings))
    assert (found.exists, found.unique) == (True, unique)
    assert found.loss == pytest.approx(least, abs=1e-12)


def test_an_outlier_does_not_hide_the_other_examples(model):
    found = fit(model("hinge", [1, 2, 3, 4, 1e15], [0, 1, 0, 1, 1]))
    assert [*found.point, found.loss] == pytest.approx([-5 / 3, 2 / 3, 8 / 15])


def test_many_dependent_features_still_close_the_duality_gap(model):
    pixels, digits = load_digits(return_X_y=True)
    peer = SVC(kernel="linear", C=1 / (0.01 * len(digits)), tol=1e-9).fit(pixels, digits == 1)
    found = fit(model("hinge", pixels, digits == 1, l2=0.01))
    assert found.exists
    assert found.point == pytest.approx(np.r_[peer.intercept_, peer.coef_[0]], abs=1e-6)
