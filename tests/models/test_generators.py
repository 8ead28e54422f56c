import mpmath
import numpy as np
import pytest

from descent_lab.models.generators import GENERATORS
from descent_lab.models.model import Model, ModelConfig

CASES = [
    (name, ModelConfig(model, degree=3 if model == "least_squares" else 1))
    for name, generator in GENERATORS.items()
    for model in generator.models
]


@pytest.mark.parametrize(("name", "config"), CASES, ids=str)
def test_true_risk_is_what_a_huge_sample_shows_and_is_least_at_the_best(name, config):
    generator, random = GENERATORS[name], np.random.default_rng(0)
    best = generator.best(config)
    points = np.vstack([best, 0 * best, random.normal(best, 1, (5, len(best)))])
    sample = Model(config, generator.sample(random, 200_000))
    assert generator.risk(config, points) == pytest.approx(sample.values(points), rel=0.015)
    near = generator.risk(config, random.normal(best, 1e-5, (50, len(best))))
    assert near.min() >= generator.risk(config, best[None])[0] - 1e-15


@pytest.mark.parametrize("slope", [0, 0.2, 1.49, 1.51, -4, 300])
@pytest.mark.parametrize("intercept", [-0.5, 9])
def test_the_true_log_loss_agrees_with_mpmath(intercept, slope):
    def weighted(x):
        z = intercept + slope * x
        positive = mpmath.npdf(x, 1.25) * mpmath.log1p(mpmath.exp(-z))
        return (positive + mpmath.npdf(x, -0.25) * mpmath.log1p(mpmath.exp(z))) / 2

    bend = np.clip(-intercept / (slope or 1), -9, 9)
    expected = mpmath.quad(weighted, sorted({-12, -3, 0, 3, 12, bend - 0.1, bend, bend + 0.1}))
    risk = GENERATORS["two_bells"].risk(ModelConfig("logistic"), np.array([[intercept, slope]]))
    assert risk[0] == pytest.approx(float(expected), rel=1e-11)


def test_the_best_line_through_a_sine():
    curve, config = GENERATORS["noisy_curve"], ModelConfig("least_squares")
    best = curve.best(config)
    assert best == pytest.approx([0, 3 / np.pi])
    assert curve.risk(config, best[None])[0] == pytest.approx(0.5 - 3 / np.pi**2 + 0.09)
