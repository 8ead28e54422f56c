import mpmath
import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import PolynomialFeatures

from descent_lab.models.fitting.fit import fit


@pytest.mark.parametrize("degree", [1, 3])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("l2", [0, 0.1])
def test_agrees_with_scikit_learn(model, degree, intercept, l2):
    random = np.random.default_rng(0)
    features, labels = random.normal(1, 2, (60, 2)), random.normal(5, 1, 60)
    found = fit(model("least_squares", features, labels, degree=degree, intercept=intercept, l2=l2))
    peer = Ridge(60 * l2 / 2) if l2 else LinearRegression()
    terms = PolynomialFeatures(degree, include_bias=False).fit_transform(features)
    peer.set_params(fit_intercept=intercept).fit(terms, labels)
    assert found.point == pytest.approx(np.r_[peer.intercept_, peer.coef_][1 - intercept :])
    mean_square = np.mean((peer.predict(terms) - labels) ** 2)
    assert found.loss == pytest.approx(mean_square + l2 / 2 * peer.coef_ @ peer.coef_)


@pytest.mark.parametrize(
    ("low", "high", "degree", "l2", "warned"),
    [
        (-1, 1, 20, 0, False),
        (0, 100, 9, 0, False),
        (1990, 2020, 8, 0, True),
        (1990, 2020, 3, 0.01, False),
        (0, 1, 20, 1e-6, False),
    ],
)
def test_high_degrees_agree_with_exact_arithmetic(model, low, high, degree, l2, warned):
    x, y = np.linspace(low, high, 40), np.random.default_rng(0).normal(size=40)
    with mpmath.workdps(150):
        design = mpmath.matrix([[mpmath.mpf(v) ** k for k in range(degree + 1)] for v in x])
        ridge = mpmath.diag([0] + [20 * l2] * degree)
        exact = mpmath.lu_solve(design.T * design + ridge, design.T * mpmath.matrix(y))
        loss = (
            mpmath.norm(design * exact - mpmath.matrix(y)) ** 2 + (exact.T * ridge * exact)[0]
        ) / 40
    found = fit(model("least_squares", x, y, degree=degree, l2=l2))
    assert found.point == pytest.approx([float(w) for w in exact], rel=1e-6)
    assert found.loss == pytest.approx(float(loss), rel=1e-9)
    assert ("standardize" in found.message) == warned


def test_dependent_columns_get_the_least_norm(model):
    x = np.arange(6) / 10
    features = np.column_stack([x, 1 - x, np.full(6, 7), 3 * x + 1e6])
    found = fit(model("least_squares", features, 11 * x))
    assert found.point[1:] == pytest.approx([1, -1, 0, 3], abs=1e-7)
    assert not found.unique


def test_more_weights_than_rows_interpolates(model):
    loss = model("least_squares", [0, 1, 2], [1, 5, 2], degree=6)
    found = fit(loss)
    assert loss.scores(found.point[None]).ravel() == pytest.approx([1, 5, 2])
    assert not found.unique


def test_degree_zero_is_the_mean(model):
    found = fit(model("least_squares", [0, 1, 2], [1, 5, 3], degree=0))
    assert [*found.point, found.loss] == pytest.approx([3, 8 / 3])
