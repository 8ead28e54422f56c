"""How the learning rate changes over a run: a factor for each step t = 0, 1, ... of `steps`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from descent_lab.objective import Array


@dataclass(frozen=True)
class Schedule:
    title: str
    rate: str  # for the reference, with T for `steps`
    factors: Callable[[Array, int], Array] | None = None  # None keeps the rate as it is


def _cosine(t: Array, steps: int) -> Array:
    return np.asarray((1 + np.cos(np.pi * t / steps)) / 2)


def _warmup_cosine(t: Array, steps: int) -> Array:
    rise = steps // 10
    return np.where(t < rise, (t + 1) / max(rise, 1), _cosine(t - rise, steps - rise))


SCHEDULES = {
    "constant": Schedule("Constant", "η"),
    "inverse": Schedule("η / (t + 1)", "η / (t + 1)", lambda t, steps: 1 / (t + 1)),
    "inverse_sqrt": Schedule("η / √(t + 1)", "η / √(t + 1)", lambda t, steps: 1 / np.sqrt(t + 1)),
    "step": Schedule(
        "Halved each quarter",
        "η, halved after each quarter of T",
        lambda t, steps: 0.5 ** (4 * t // steps),
    ),
    "cosine": Schedule("Cosine", "η (1 + cos(πt/T)) / 2", _cosine),
    "warmup_cosine": Schedule(
        "Warm-up, then cosine",
        "η (t + 1) / W for the first W = ⌊T/10⌋ steps, then the cosine over the other T − W",
        _warmup_cosine,
    ),
}


def rate_factors(name: str, steps: int) -> Array:
    factors = SCHEDULES[name].factors
    return factors(np.arange(steps, dtype=float), steps) if factors else np.ones(steps)
