"""Cross-entropy and its derivatives on a tile of examples. Compiled by `descent_lab.native`.

A tile holds one row of `count` scores for each class, and the targets are class numbers.
"""

import math

from descent_lab.models.vectors import (
    Pointer,
    fill,
    in_order,
    offset,
    split_exp,
    sum_of_log1p,
    total,
)


@in_order
def _tails(scores: Pointer, tails: Pointer, count: int) -> None:
    for i in range(count):
        power, rest = split_exp(-abs(scores[i]))
        tails[i] = power + power * rest


@in_order
def softmax_loss(
    scores: Pointer, targets: Pointer, spare: Pointer, classes: int, count: int
) -> float:
    """The summed loss. It replaces each score by its slope, probability − [is the target].

    A tail is Σ exp(score − highest score) over all classes but the highest.
    """
    highest, shortfalls, tails = spare, offset(spare, count), offset(spare, 4 * count)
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
    return total(shortfalls, count) + sum_of_log1p(tails, count)


@in_order
def softmax_curvatures(
    moves: Pointer, slopes: Pointer, targets: Pointer, classes: int, count: int
) -> None:
    """Replace each move of a score by the move of its slope."""
    for i in range(count):
        mean = 0.0
        for k in range(classes):
            mean += (slopes[k * count + i] + (targets[i] == k)) * moves[k * count + i]
        for k in range(classes):
            at = k * count + i
            moves[at] = (slopes[at] + (targets[i] == k)) * (moves[at] - mean)
