"""Many steps of plain SGD on a linear model in one call: see `Objective.stride`.

One step's score needs the weights that the last step made, so done in order the processor mostly
waits. But that step only shrank the weights w and added a multiple g of its example x, so

    next score = shrink·(w·x′) + g·(x·x′)

and both dot products can be ready before g is.
"""

from functools import cache
from typing import Any

from descent_lab.models import losses
from descent_lab.models.routines import BIAS, INPUTS, L2, LOSS, RECORDS
from descent_lab.models.vectors import Pointer, in_any_order, offset
from descent_lab.native import STRIDE, compile_callback, warm_up


@in_any_order
def _dots(shared: Pointer, first: Pointer, second: Pointer, size: int) -> tuple[float, float]:
    one = other = 0.0
    for j in range(size):
        one += shared[j] * first[j]
        other += shared[j] * second[j]
    return one, other


def _stride(
    path: Pointer, model: Pointer, rows: Pointer, count: int, factors: Pointer, rate: float
) -> None:
    loss, size, bias, l2 = int(model[LOSS]), int(model[INPUTS]), int(model[BIAS]), model[L2]
    intercept = path[0] if bias else 0.0
    # The step that is still to be applied to `weights`: at first, none.
    weights, last, shrink, push = offset(path, bias), offset(model, RECORDS), 1.0, 0.0
    for t in range(count + 1):
        now = t if t < count else 0  # the extra round only applies the last step
        record = offset(model, RECORDS + rows[now] * (size + 1))
        score, overlap = _dots(record, weights, last, size)
        score, overlap = intercept + shrink * score, overlap + bias

        point = offset(path, t * (size + bias) + bias)
        if bias:
            point[-1] = intercept = intercept + push
        for j in range(size):
            point[j] = shrink * weights[j] + push * last[j]

        step, target = rate * factors[now], record[size]
        weights, last, shrink = point, record, 1 - step * l2
        push = losses.slope(loss, score + push * overlap, target, -step)


@warm_up
@cache
def compile_plain_sgd() -> Any:
    return compile_callback(_stride, STRIDE)
