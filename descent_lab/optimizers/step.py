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
SCRATCH_ROWS = 3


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
    low: Array  # the bounds, infinite where open
    high: Array
    matrix: Array  # square, and kept like `state`, if the entry asks for one
    scratch: Array  # a few rows like `x`, for use within one step
    # Only the functions below use these.
    link: Integers
    buffer: Array  # twice as long as `x`


@helper
def probe(step: Step, point: Array) -> tuple[float, Array]:
    """The value and gradient at another point. The next probe overwrites the gradient."""
    result = step.buffer
    call(step.link[GRADIENT], (point, result, 1, step.link[CONTEXT], 0, 0))
    step.link[EVALUATIONS] += 1
    return result[0], result[1 : 1 + point.size]


@helper
def probe_hessian(step: Step, hessian: Array) -> None:
    size = step.x.size
    both = step.buffer  # a point, then a direction
    for i in range(size):
        for j in range(size):
            both[j] = step.x[j]
            both[size + j] = 1.0 if i == j else 0.0
        call(step.link[CURVATURE], (both, hessian[i], 1, step.link[CURVATURE_CONTEXT], 0, 0))


@helper
def give_up(step: Step) -> None:
    """End the run: the rule gives no next point."""
    step.link[FAILED] = 1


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


@helper
def solve(matrix: Array, vector: Array, row_sizes: Array) -> bool:
    """Gaussian elimination in place: `vector` becomes the solution. False if there is none."""
    size = vector.size
    for i in range(size):
        row_sizes[i] = 0.0
        for j in range(size):
            row_sizes[i] = max(row_sizes[i], abs(matrix[i, j]))
    for k in range(size):
        best = k
        for i in range(k + 1, size):
            if abs(matrix[i, k]) * row_sizes[best] > abs(matrix[best, k]) * row_sizes[i]:
                best = i
        for j in range(size):
            matrix[k, j], matrix[best, j] = matrix[best, j], matrix[k, j]
        vector[k], vector[best] = vector[best], vector[k]
        row_sizes[k], row_sizes[best] = row_sizes[best], row_sizes[k]
        if not abs(matrix[k, k]) > 1e-14 * row_sizes[k]:  # only rounding is left of this row
            return False
        for i in range(size):
            if i != k:
                factor = matrix[i, k] / matrix[k, k]
                for j in range(k, size):
                    matrix[i, j] -= factor * matrix[k, j]
                vector[i] -= factor * vector[k]
    for i in range(size):
        vector[i] /= matrix[i, i]
    return True
