"""What an optimizer sees when it takes a step."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from descent_lab.native import call, helper
from descent_lab.objective import Array

Integers = NDArray[np.int64]

# The entries of `Step.link`, through which an optimizer reaches the objective and the loop.
GRADIENT, CONTEXT, CURVATURE, CURVATURE_CONTEXT, EVALUATIONS, FAILED = range(6)
LINK_SIZE = 6


class Step(NamedTuple):
    """An optimizer changes `x` and `state` in place.

    Unless it `probes`, it gets many balls in one flat array and treats every entry alike.
    """

    x: Array
    gradient: Array
    state: Array  # a row like `x` for each thing remembered, zero at first
    options: Array
    rate: float
    t: int  # 1 at the first step
    # The rest is for optimizers that probe.
    value: float
    bounds: Array  # a row of lows and a row of highs
    spare: Array  # three rows of room, each twice as long as `x`
    link: Integers


@helper
def probe(step: Step, point: Array) -> tuple[float, Array]:
    """The value and gradient at another point. The next probe overwrites the gradient."""
    result = step.spare[0]
    call(step.link[GRADIENT], (point, result, 1, step.link[CONTEXT], 0, 0))
    step.link[EVALUATIONS] += 1
    return result[0], result[1 : 1 + point.size]


@helper
def probe_hessian(step: Step, hessian: Array) -> None:
    size = step.x.size
    both = step.spare[2]  # a point, then a direction
    for i in range(size):
        for j in range(size):
            both[j] = step.x[j]
            both[size + j] = 1.0 if i == j else 0.0
        call(step.link[CURVATURE], (both, hessian[i], 1, step.link[CURVATURE_CONTEXT], 0, 0))


@helper
def clip(value: float, low: float, high: float) -> float:
    """NaN stays NaN."""
    return low if value < low else high if value > high else value


@helper
def dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(a.size):
        total += a[i] * b[i]
    return total
