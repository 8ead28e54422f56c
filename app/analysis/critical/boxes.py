"""Sets of boxes, held as an `Interval` of shape (boxes, dimension)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from app.formula.intervals import Flags, Interval
from app.native import kernel, warm_up
from app.objective import Array

# With fewer boxes than this, a round's time is all overhead.
_BATCH = 256
# Off centre, so that cuts miss the round numbers where kinks and roots tend to lie.
_CUT = 0.49537


def join(parts: Sequence[Interval]) -> Interval:
    return Interval(np.concatenate([p.low for p in parts]), np.concatenate([p.high for p in parts]))


def hull(boxes: Interval) -> Interval:
    return Interval(boxes.low.min(axis=0, keepdims=True), boxes.high.max(axis=0, keepdims=True))


def overlap(a: Interval, b: Interval) -> Flags:
    return np.asarray(((a.low <= b.high) & (b.low <= a.high)).all(axis=-1))


def padded(boxes: Interval, margin: Array | float) -> Interval:
    return Interval(boxes.low - margin, boxes.high + margin)


def extents(boxes: Interval, window: Interval) -> Array:
    """Each side as a share of the window's, or 0 where rounding leaves nothing to split."""
    width = boxes.high - boxes.low
    shares: Array = width / (window.high - window.low)
    shares[(width <= 2.0**-48 * boxes.magnitude) | (shares < 2.0**-80)] = 0
    return shares


def sizes(boxes: Interval, window: Interval) -> Array:
    return np.asarray(extents(boxes, window).max(axis=1))


def split(boxes: Interval, window: Interval) -> Interval:
    """Halve each box across its longest side; and again, while there are few."""
    low, high = boxes.low, boxes.high
    shares = extents(boxes, window)
    while True:
        axes = shares.argmax(axis=1)
        rows = np.flatnonzero(shares.any(axis=1))
        axes, count = axes[rows], len(low)
        cuts = low[rows, axes] + _CUT * (high[rows, axes] - low[rows, axes])
        shares[rows, axes] /= 2
        low, high, shares = (np.concatenate([side, side[rows]]) for side in (low, high, shares))
        high[rows, axes] = low[np.arange(count, len(low)), axes] = cuts
        if not len(rows) or 2 * len(low) > _BATCH:
            return Interval(low, high)


def faces(window: Interval) -> Interval:
    """The two faces across each axis of one box."""
    across = np.eye(window.low.shape[1], dtype=bool)
    lower = Interval.of(window.low).where(across, window)
    return join([lower, Interval.of(window.high).where(across, window)])


def plainest(intervals: Interval) -> Array:
    """A short decimal in each interval, else its middle: 3 rather than 2.9999999999999996."""
    middle = intervals.middle
    chosen = middle
    for decimals in (8, 4, 0):
        rounded = np.round(middle, decimals) + 0.0
        chosen = np.where((intervals.low <= rounded) & (rounded <= intervals.high), rounded, chosen)
    return np.where(intervals.holds_zero, 0.0, chosen)


@kernel
def _link(low: Array, high: Array, first: Array, last: Array, labels: NDArray[np.int64]) -> None:
    """Union-find on boxes sorted by `first`, which with `last` spans each along a slanted axis."""
    for i in range(len(labels)):
        j = i + 1
        while j < len(labels) and first[j] <= last[i]:
            k = 0
            while k < low.shape[1] and low[i, k] <= high[j, k] and low[j, k] <= high[i, k]:
                k += 1
            if k == low.shape[1]:
                a, b = labels[i], labels[j]
                while labels[a] != a:
                    a = labels[a]
                while labels[b] != b:
                    b = labels[b]
                labels[a] = labels[b] = labels[i] = labels[j] = min(a, b)
            j += 1
    for i in range(len(labels)):
        labels[i] = labels[labels[i]]


def components(boxes: Interval, window: Interval) -> NDArray[np.int64]:
    """For each box, the index of one box that stands for all those it is connected to."""
    slant = np.sqrt(np.arange(2, 2 + boxes.low.shape[1])) / window.width[0]
    first, last = (boxes.low * slant).sum(axis=1), (boxes.high * slant).sum(axis=1)
    order = np.argsort(first, kind="stable")
    labels = np.arange(len(boxes), dtype=np.int64)
    low, high = np.ascontiguousarray(boxes.low[order]), np.ascontiguousarray(boxes.high[order])
    _link(low, high, first[order], last[order], labels)
    result = np.empty_like(labels)
    result[order] = order[labels]
    return result


def clusters(boxes: Interval, window: Interval) -> list[NDArray[np.int64]]:
    """The indices of each group of boxes that touch or nearly touch, smallest group first."""
    count, dimension = boxes.low.shape
    if count < 2 or (dimension > 3 and count > 1000):  # there nearly every pair would be compared
        return [np.arange(count)] if count else []
    reach = boxes.width / 2 + 2.0**-46 * boxes.magnitude
    labels = components(padded(boxes, reach), window)
    order = np.argsort(labels, kind="stable")
    return sorted(np.split(order, np.flatnonzero(np.diff(labels[order])) + 1), key=len)


@warm_up
def compile_the_clustering() -> None:
    box = Interval.of([[0]], [[1]])
    components(box, box)
