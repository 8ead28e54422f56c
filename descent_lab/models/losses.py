"""The loss of a score, with its derivatives, for a tile of examples. Numba compiles it.

A tile holds one row of `count` numbers for each output. Two-class targets are −1 and +1, and
softmax targets are class numbers.
"""

import math

from descent_lab.models.vectors import (
    Pointer,
    fill,
    in_any_order,
    in_order,
    inlined,
    offset,
    over_one_plus_exp,
    split_exp,
    sum_of_log1p,
    total,
)

LOGISTIC, HINGE, ZERO_ONE, SQUARED, SOFTMAX = range(5)


@inlined
def plain_part(loss: int, score: float, target: float) -> float:
    """The loss, but for the logistic loss's term log(1 + tail), where tail = exp(−|score|)."""
    if loss == SQUARED:
        return (score - target) * (score - target)
    if loss == ZERO_ONE:
        return 0.0 if (score > 0) == (target > 0) else 1.0
    shortfall = (1.0 if loss == HINGE else 0.0) - target * score
    return 0.0 if shortfall < 0 else shortfall


@inlined
def slope(loss: int, score: float, target: float, factor: float) -> float:
    """`factor` times the derivative by the score. At the hinge's kink it is 0, as for `relu`."""
    if loss == LOGISTIC:
        return over_one_plus_exp(-target * factor, target, score)
    if loss == SQUARED:
        return 2 * factor * (score - target)
    return -target * factor if (loss == HINGE) & (target * score < 1) else 0.0


@in_any_order
def single_loss(loss: int, scores: Pointer, targets: Pointer, tails: Pointer, count: int) -> float:
    """The summed loss of a model with one output. It leaves the logistic loss's `tails`."""
    result = 0.0
    for i in range(count):
        result += plain_part(loss, scores[i], targets[i])
    if loss == LOGISTIC:
        _tails(scores, tails, count)
    return result


@in_order
def _tails(scores: Pointer, tails: Pointer, count: int) -> None:
    for i in range(count):
        power, rest = split_exp(-abs(scores[i]))
        tails[i] = power + power * rest


@in_order
def single_slopes(loss: int, scores: Pointer, targets: Pointer, count: int) -> None:
    """Replace each score by its slope."""
    for i in range(count):
        scores[i] = slope(loss, scores[i], targets[i], 1.0)


@in_order
def single_curvatures(loss: int, moves: Pointer, tails: Pointer, count: int) -> None:
    """Replace each move of a score by the move of its slope."""
    constant = 2.0 if loss == SQUARED else 0.0
    for i in range(count):
        moves[i] *= tails[i] / ((1 + tails[i]) * (1 + tails[i])) if loss == LOGISTIC else constant


@in_order
def softmax_loss(
    scores: Pointer, targets: Pointer, tails: Pointer, spare: Pointer, classes: int, count: int
) -> float:
    """As `single_loss`, and replace each score by its slope, probability − [is the target].

    A tail is Σ exp(score − highest score) over all classes but the highest.
    """
    highest, shortfalls = spare, offset(spare, count)
    fill(highest, -math.inf, count)
    fill(tails, 0.0, count)
    fill(shortfalls, 0.0, count)
    for k in range(classes):
        row = offset(scores, k * count)
        for i in range(count):
            highest[i] = row[i] if row[i] > highest[i] else highest[i]
    ties, gaps = offset(spare, 2 * count), offset(spare, 3 * count)
    fill(ties, -1.0, count)
    for k in range(classes):
        row = offset(scores, k * count)
        for i in range(count):
            gaps[i] = highest[i] - row[i]
            shortfalls[i] += gaps[i] if targets[i] == k else 0.0
        _tails(gaps, row, count)
        for i in range(count):
            # Counting the ones apart keeps the digits of a tiny tail.
            ties[i] += 1.0 if row[i] == 1 else 0.0
            tails[i] += 0.0 if row[i] == 1 else row[i]
    for i in range(count):
        tails[i] += ties[i]
    for k in range(classes):
        row = offset(scores, k * count)
        for i in range(count):
            row[i] = (row[i] - 1 - tails[i] if targets[i] == k else row[i]) / (1 + tails[i])
    return total(shortfalls, count)


@in_order
def softmax_curvatures(
    moves: Pointer, slopes: Pointer, targets: Pointer, classes: int, count: int
) -> None:
    """As `single_curvatures`."""
    for i in range(count):
        mean = 0.0
        for k in range(classes):
            mean += (slopes[k * count + i] + (targets[i] == k)) * moves[k * count + i]
        for k in range(classes):
            at = k * count + i
            moves[at] = (slopes[at] + (targets[i] == k)) * (moves[at] - mean)


@in_order
def logarithms(loss: int, tails: Pointer, count: int) -> float:
    """The part of the summed loss that the functions above leave out. It destroys `tails`."""
    return sum_of_log1p(tails, count) if (loss == LOGISTIC) | (loss == SOFTMAX) else 0.0
