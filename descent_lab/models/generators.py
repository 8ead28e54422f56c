"""Distributions that are known exactly, so that a model's true risk needs no sampling."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from numpy.polynomial import hermite_e, legendre
from numpy.polynomial.polynomial import polyvander

from descent_lab.models.examples import Examples
from descent_lab.models.families import Name
from descent_lab.models.model import ModelConfig
from descent_lab.objective import Array

_NODES = 96
# log(1 + exp(−t)) is below 1e-17 from here on.
_TAIL_END = 40


def _rule(nodes_and_weights: tuple[Array, Array]) -> tuple[Array, Array]:
    """A quadrature rule for a mean."""
    nodes, weights = nodes_and_weights
    return nodes, weights / weights.sum()


_UNIFORM = _rule(legendre.leggauss(_NODES))
_NORMAL = _rule(hermite_e.hermegauss(_NODES))


@dataclass(frozen=True)
class Generator(ABC):
    title: str
    description: str
    models: ClassVar[tuple[Name, ...]]

    @abstractmethod
    def sample(self, random: np.random.Generator, count: int) -> Examples: ...

    @abstractmethod
    def risk(self, config: ModelConfig, points: Array) -> Array:
        """The expected loss on a new example, for each row of weights."""

    @abstractmethod
    def best(self, config: ModelConfig) -> Array:
        """Weights with the least risk."""


@dataclass(frozen=True)
class NormalClasses(Generator):
    """Two equally likely classes, normal with unit variance around `middle` ∓ `reach`."""

    middle: tuple[float, ...]
    reach: tuple[float, ...]
    models = ("logistic", "hinge", "zero_one")

    def sample(self, random: np.random.Generator, count: int) -> Examples:
        labels = random.integers(2, size=count).astype(float)
        centres = np.add(self.middle, np.outer(2 * labels - 1, self.reach))
        return Examples(random.normal(centres), labels, (0, 1))

    def risk(self, config: ModelConfig, points: Array) -> Array:
        # Within a class, the margin of a linear model is normal.
        level, lead = points[:, 0] + points[:, 1:] @ self.middle, points[:, 1:] @ self.reach
        means = np.concatenate([lead + level, lead - level])
        spreads = np.tile(np.hypot.reduce(np.abs(points[:, 1:]), axis=1), 2)
        if config.name == "zero_one":
            # With no slope every example gets one answer, which is wrong for one class.
            risks = np.where(spreads > 0, _below(-means / np.maximum(spreads, 1e-300)), 0.5)
        elif config.name == "hinge":
            risks = _mean_positive_part(1 - means, spreads)
        else:
            risks = _mean_log_loss(means, spreads)
        return np.asarray(risks.reshape(2, -1).mean(axis=0))

    def best(self, config: ModelConfig) -> Array:
        from scipy.optimize import brentq

        slopes = 2 * np.array(self.reach)
        log_odds = np.concatenate([[-slopes @ self.middle], slopes])
        if config.name != "hinge":
            return log_odds
        # By symmetry the hinge keeps that boundary. It is scaled so that the margins m which pay
        # for it average to zero: E[m; m < edge] = 0.
        mean, spread = slopes @ self.reach, np.linalg.norm(slopes)

        def paying(edge: float) -> float:
            z = np.array((edge - mean) / spread)
            return float(mean * _below(z) - spread * _density(z))

        return np.asarray(log_odds / brentq(paying, 0, mean + 10 * spread, xtol=1e-15))


@dataclass(frozen=True)
class NoisyCurve(Generator):
    """x uniform on [−1, 1], and y = curve(x) plus normal noise."""

    curve: Callable[[Array], Array]
    noise: float
    models = ("least_squares",)

    def sample(self, random: np.random.Generator, count: int) -> Examples:
        x = random.uniform(-1, 1, count)
        return Examples(x[:, None], random.normal(self.curve(x), self.noise))

    def risk(self, config: ModelConfig, points: Array) -> Array:
        nodes, weights = _UNIFORM
        errors = points @ polyvander(nodes, config.degree).T - self.curve(nodes)
        return np.asarray(errors**2 @ weights + self.noise**2)

    def best(self, config: ModelConfig) -> Array:
        nodes, weights = _UNIFORM
        orders = np.arange(config.degree + 1)
        series = (weights * self.curve(nodes)) @ legendre.legvander(nodes, config.degree)
        series = np.where(np.abs(series) > 1e-14, series * (2 * orders + 1), 0)
        coefficients = legendre.leg2poly(series)
        return np.pad(coefficients, (0, len(orders) - len(coefficients))).astype(float)


def _density(z: Array) -> Array:
    return np.asarray(np.exp(-(np.clip(z, -40, 40) ** 2) / 2) / np.sqrt(2 * np.pi))


def _below(z: Array) -> Array:
    from scipy.special import ndtr

    return np.asarray(ndtr(z))


def _mean_positive_part(means: Array, spreads: Array) -> Array:
    """E max(0, m) for normal m."""
    z = means / np.maximum(spreads, 1e-150)
    return means * _below(z) + spreads * _density(z)


def _mean_log_loss(means: Array, spreads: Array) -> Array:
    """E log(1 + exp(−m)) for normal m.

    Against a wide bell the loss looks kinked, which spoils Gauss-Hermite quadrature. There the kink
    max(0, −m) is taken exactly, and only the smooth rest, log(1 + exp(−|m|)), by quadrature.
    """
    risks, narrow = np.empty(len(means)), spreads < 1.5
    nodes, weights = _NORMAL
    risks[narrow] = (
        np.logaddexp(0, -means[narrow, None] - np.outer(spreads[narrow], nodes)) @ weights
    )
    mean, spread = means[~narrow, None], spreads[~narrow, None]
    nodes, weights = _UNIFORM
    sizes = (nodes + 1) * _TAIL_END / 2
    folded = (_density((sizes - mean) / spread) + _density((sizes + mean) / spread)) / spread
    rest = folded @ (_TAIL_END * weights * np.log1p(np.exp(-sizes)))
    risks[~narrow] = _mean_positive_part(-mean, spread)[:, 0] + rest
    return risks


GeneratorName = Literal["two_bells", "two_clouds", "noisy_line", "noisy_curve"]

GENERATORS: dict[GeneratorName, Generator] = {
    "two_bells": NormalClasses(
        "Two bells",
        "Two equally likely classes: x is normal with variance 1, around −0.25 or 1.25.",
        middle=(0.5,),
        reach=(0.75,),
    ),
    "two_clouds": NormalClasses(
        "Two clouds",
        "Two equally likely classes: x is normal with variance 1 in each feature, around "
        "(−0.8, −0.5) or (0.8, 0.5).",
        middle=(0, 0),
        reach=(0.8, 0.5),
    ),
    "noisy_line": NoisyCurve(
        "Noisy line",
        "x is uniform on [−1, 1], and y = 0.5 + 1.5x plus normal noise of standard deviation 0.5.",
        curve=lambda x: 0.5 + 1.5 * x,
        noise=0.5,
    ),
    "noisy_curve": NoisyCurve(
        "Noisy curve",
        "x is uniform on [−1, 1], and y = sin(πx) plus normal noise of standard deviation 0.3.",
        curve=lambda x: np.sin(np.pi * x),
        noise=0.3,
    ),
}
