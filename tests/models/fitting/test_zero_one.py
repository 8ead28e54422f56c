from itertools import product

import numpy as np
import pytest

from descent_lab.models.fitting.fit import fit


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("width", [1, 2])
def test_agrees_with_trying_every_whole_number_boundary(model, width, intercept):
    # On this small lattice, whole weights up to these sizes give every split that a line can.
    ranges = [np.arange(-21, 22) + 0.5] * intercept + [range(-6, 7)] * width
    boundaries = np.array(list(product(*ranges)))
    for seed in range(25):
        random = np.random.default_rng(seed)
        features, labels = random.integers(-1, 3, (14, width)), random.integers(2, size=14)
        design = np.c_[np.ones(14), features][:, 1 - intercept :]
        least = ((boundaries @ design.T > 0) != labels).mean(axis=1).min()
        loss = model("zero_one", features * (0.1 if intercept else 1), labels, intercept=intercept)
        found = fit(loss)
        assert found.exists, seed
        assert found.loss == loss.error_rate(found.point) == least, seed


def test_many_features_are_settled_only_when_separable(model, noisy_classes):
    features, labels = noisy_classes(100, 4)
    assert fit(model("zero_one", features, labels)).exists is None
    found = fit(model("zero_one", features, features.sum(axis=1) > 1))
    assert (found.exists, found.loss) == (True, 0)


def test_a_penalty_leaves_only_an_infimum_unless_a_constant_is_best(model):
    found = fit(model("zero_one", [1, 2, 3, 4], [0, 1, 0, 1], l2=1))
    assert (found.exists, found.loss) == (False, 0.25)
    assert fit(model("zero_one", [1, 2, 3], [1, 0, 1], l2=1)).exists
