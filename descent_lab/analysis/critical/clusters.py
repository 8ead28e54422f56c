"""Which boxes hang together."""

import numpy as np

from descent_lab.analysis.critical.boxes import hull, join, padded, sizes
from descent_lab.formula.intervals import Interval
from descent_lab.native import kernel, warm_up
from descent_lab.objective import Array
from descent_lab.optimizers.step import Integers

_MOST_COMPARISONS = 10_000_000
_MOST_CRUMBS = 2000
# As a share of the window.
_CRUMB = 2.0**-14


@kernel
def _link(low: Array, high: Array, ends: Integers, labels: Integers) -> None:
    """Union-find, where box i can touch only those from i + 1 up to `ends[i]`."""
    for i in range(len(labels)):
        for j in range(i + 1, ends[i]):
            k = 0
            while k < low.shape[1] and low[i, k] <= high[j, k] and low[j, k] <= high[i, k]:
                k += 1
            if k == low.shape[1]:
                a, b = i, j
                while labels[a] != a:
                    labels[a] = labels[labels[a]]
                    a = labels[a]
                while labels[b] != b:
                    labels[b] = labels[labels[b]]
                    b = labels[b]
                labels[a] = labels[b] = min(a, b)
    for i in range(len(labels)):
        labels[i] = labels[labels[i]]


def components(boxes: Interval, window: Interval, limit: float = np.inf) -> Integers:
    """For each box, the index of one box that stands for all those it is connected to.

    If that takes more than `limit` comparisons, all count as connected.
    """
    # Swept along a slanted axis, because sets of boxes often lie across a plain one.
    slant = (1.7 + np.sin(np.arange(boxes.low.shape[1]) * 4.0)) / window.width[0]
    first, last = (boxes.low * slant).sum(axis=1), (boxes.high * slant).sum(axis=1)
    order = np.argsort(first, kind="stable")
    ends = np.searchsorted(first[order], last[order], side="right").astype(np.int64)
    labels, result = np.arange(len(boxes), dtype=np.int64), np.zeros(len(boxes), np.int64)
    if (ends - labels).sum() <= limit:
        low, high = (np.ascontiguousarray(side[order]) for side in (boxes.low, boxes.high))
        _link(low, high, ends, labels)
        result[order] = order[labels]
    return result


def clusters(boxes: Interval, window: Interval) -> list[Integers]:
    """The indices of each group of boxes that touch or nearly touch, smallest group first."""
    if len(boxes) < 2:
        return [np.arange(1)] * len(boxes)
    reach = boxes.width / 2 + 2.0**-46 * boxes.magnitude
    labels = components(padded(boxes, reach), window, _MOST_COMPARISONS)
    order = np.argsort(labels, kind="stable")
    return sorted(np.split(order, np.flatnonzero(np.diff(labels[order])) + 1), key=len)


def gathered(boxes: Interval, window: Interval) -> list[Integers]:
    """Clusters, with the crumbs that rounding leaves around one spot joined together."""
    groups = clusters(boxes, window)
    if not 1 < len(groups) <= _MOST_CRUMBS:
        return groups
    hulls = join([hull(boxes[group]) for group in groups])
    small = sizes(hulls, window) <= _CRUMB
    crumbs = np.flatnonzero(small)
    # Rounding hides the curve of a minimum within about the square root of its own size.
    reach = 4 * hulls.width + 2.0**-24 * (hulls.magnitude + np.minimum(window.width, 1))
    heaps = clusters(padded(hulls, reach)[small], window)
    joined = [np.concatenate([groups[index] for index in crumbs[heap]]) for heap in heaps]
    return sorted(joined + [groups[index] for index in np.flatnonzero(~small)], key=len)


@warm_up
def compile_the_clustering() -> None:
    box = Interval.of([[0]], [[1]])
    components(box, box)
