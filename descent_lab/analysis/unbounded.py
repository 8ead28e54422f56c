"""Boxes that may reach to infinity, as an `Interval` of shape (boxes, dimension).

They are measured on a scale that is even across a window and logarithmic far from it, so that a
few cuts reach any distance.
"""

import numpy as np

from descent_lab.formula.intervals import Flags, Interval
from descent_lab.objective import Array

_FARTHEST, _USUAL = 1e300, 8.0


def is_bounded(boxes: Interval) -> Flags:
    return np.asarray(np.isfinite(boxes.magnitude).all(axis=1))


def finite_part(window: Array) -> Array:
    """The window itself, with a usual length for each endless side."""
    low, high = window.T
    start = np.where(np.isinf(low), np.where(np.isinf(high), -_USUAL / 2, high), low)
    length = _USUAL + abs(start) * (np.isfinite(low) | np.isfinite(high))
    start = np.where(np.isinf(low) & np.isfinite(high), start - length, start)
    return np.column_stack([start, np.where(np.isinf(high), start + length, high)])


def zoomed_out(window: Array, times: float, bounds: Array) -> Array:
    view = (
        window.mean(axis=1, keepdims=True) + np.outer(np.ptp(window, axis=1), [-0.5, 0.5]) * times
    )
    return np.asarray(view.clip(bounds[:, :1], bounds[:, 1:]))


def _on_the_scale(points: Array, window: Array) -> Array:
    return np.asarray(np.arcsinh((points - window.mean(axis=1)) / np.ptp(window, axis=1)))


def middles(boxes: Interval, window: Array) -> Array:
    """A finite point of each box."""
    with np.errstate(all="ignore"):
        low, high = _on_the_scale(boxes.low, window), _on_the_scale(boxes.high, window)
        middle = np.where(high == np.inf, np.maximum(2 * low + 1, 0), (low + high) / 2)
        middle = np.where(low == -np.inf, np.minimum(2 * high - 1, 0), middle)
        far = window.mean(axis=1) + np.sinh(middle) * np.ptp(window, axis=1)
        points = np.where(high - low < 2, boxes.middle, far.clip(-_FARTHEST, _FARTHEST))
    return np.asarray(points.clip(boxes.low, boxes.high))


def lengths(boxes: Interval, window: Array) -> Array:
    """Of each side, on the scale. An endless side counts for less the further out it starts."""
    with np.errstate(all="ignore"):
        low, high = _on_the_scale(boxes.low, window), _on_the_scale(boxes.high, window)
        start = np.maximum(np.maximum(low, -high), 0)
        return np.asarray(np.where(np.isinf(high - low), 8 / (1 + start), high - low))


def halved(
    boxes: Interval, window: Array, at_least: int, axes: list[int] | None = None
) -> Interval:
    """Cut each box across its longest side among `axes`, until there are `at_least` so many."""
    columns = np.arange(len(window))
    chosen = columns if axes is None else np.array(axes)
    while len(boxes):
        cut = np.equal.outer(chosen[lengths(boxes, window)[:, chosen].argmax(axis=1)], columns)
        middle = middles(boxes, window)
        boxes = Interval(
            np.concatenate([boxes.low, np.where(cut, middle, boxes.low)]),
            np.concatenate([np.where(cut, middle, boxes.high), boxes.high]),
        )
        if len(boxes) >= at_least:
            break
    return boxes


def without(boxes: Interval, hole: Interval) -> Interval:
    """Boxes that cover what is left of `boxes` when the one box `hole` is taken out."""
    meets = ((boxes.low <= hole.high) & (hole.low <= boxes.high)).all(axis=1)
    lows, highs = [boxes.low[~meets]], [boxes.high[~meets]]
    low, high = boxes.low[meets], boxes.high[meets]
    for across in np.eye(low.shape[1], dtype=bool):
        below = ((low < hole.low) & across).any(axis=1)
        above = ((high > hole.high) & across).any(axis=1)
        lows += [low[below], np.where(across, hole.high, low)[above]]
        highs += [np.where(across, hole.low, high)[below], high[above]]
        low = np.where(across, np.maximum(low, hole.low), low)
        high = np.where(across, np.minimum(high, hole.high), high)
    return Interval(np.concatenate(lows), np.concatenate(highs))
