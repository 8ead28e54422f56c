"""The tests that decide how a run ended. One ball and a swarm use the same ones."""

import numpy as np
from numpy.typing import NDArray

from descent_lab import work
from descent_lab.objective import Array, Objective
from descent_lab.optimizers.settings import Settings
from descent_lab.optimizers.step import Integers

Flags = NDArray[np.bool_]

_FAR = 50  # times the start's own size
_LONGEST_CYCLE = 256


def far_away(starts: Array, ends: Array) -> Flags:
    # NumPy is ten times slower along a short last axis.
    reach, size = (np.abs(part.T, order="C").max(axis=0) for part in (ends - starts, starts))
    return np.asarray(reach > _FAR * np.maximum(1, size))


def growth_frames(steps: int) -> Integers:
    """The steps that `running_away` looks at: the start, and the last few of three quarters."""
    quarter = steps // 4 or 1
    marks = steps - quarter * np.array([2, 1, 0])[:, None] - np.arange(min(quarter, 4))[::-1]
    return np.concatenate([[0], np.maximum(marks.ravel(), 0)])


def running_away(objective: Objective, samples: Array) -> Flags:
    """Sustained, accelerating growth far beyond the start, given points at `growth_frames`."""
    count, _, dimension = samples.shape
    # The farthest of a few steps, because a growing oscillation also passes near its start.
    reach = np.abs(samples[:, 1:] - samples[:, :1]).max(axis=2).reshape(count, 3, -1).max(axis=2)
    early, middle, late = reach.T
    accelerating = (late - middle > 1.05 * (middle - early)) & (middle >= early)
    work.claim(2 * count * objective.cost)
    ends = samples[:, [0, -1]].reshape(-1, dimension)
    first, last = np.abs(objective.gradients(ends)[1]).max(axis=1).reshape(count, 2).T
    # A heavy ball speeds up toward a distant minimum too, but there the slope is easing.
    unchecked = ~(last <= first) | (late > 4 * middle)
    # One long step shows nothing: it may have led straight to a distant minimum.
    sustained = accelerating & (middle > 0)
    return np.asarray(far_away(samples[:, 0], samples[:, -1]) & sustained & unchecked)


def cycle_length(points: Array) -> int | None:
    """The period of the path's end, if it repeats and does more than jitter in the last digits."""
    longest = min(_LONGEST_CYCLE, (len(points) - 1) // 2)
    gaps = np.abs(points[-1 - longest : -1][::-1] - points[-1]).max(axis=1, initial=0)
    swings = np.maximum.accumulate(gaps)
    for period in np.flatnonzero(gaps < 1e-9 * swings) + 1:
        swing, lap = swings[period - 1], points[-period:]
        if swing <= 1e-11 * np.abs(lap).max() or swing < 1e-14 * np.abs(points[0]).max():
            return None
        if np.abs(lap - points[-2 * period : -period]).max() < 1e-9 * swing:
            return int(period)
    return None


def stuck_on_slope(objective: Objective, settings: Settings, points: Array) -> Flags:
    """Whether f slopes the same way on both sides of a kink whose own derivative counts as zero."""
    count, dimension = points.shape
    work.claim(2 * count * dimension * (objective.cost + dimension))
    nudge = 1e-12 * np.maximum(1, np.abs(points).max(axis=1))
    threshold = max(1e-6, 10 * settings.tolerance)
    stuck = np.zeros(count, bool)
    for axis in range(dimension):
        shift = np.outer(nudge, np.arange(dimension) == axis)
        left, right = (objective.gradients(points + side * shift)[1][:, axis] for side in (-1, 1))
        low, high = (-np.inf, np.inf) if settings.bounds is None else settings.bounds[axis]
        x = points[:, axis]
        # At a bound only the side within it counts.
        stuck |= (left > threshold) & (right > threshold) & (x > low)
        stuck |= (left < -threshold) & (right < -threshold) & (x < high)
    return stuck


def in_cusp(objective: Objective, settings: Settings, points: Array) -> Flags:
    """Whether f has no gradient, but rises along every open axis, and the way that it leans.

    A ball is at rest at the tip of a cone, and where a bound holds it on the edge of √x.
    """
    count, dimension = points.shape
    found = np.zeros(count, bool)
    if settings.tolerance == 0 or objective.examples:
        return found
    work.claim(count * objective.cost)
    values = objective.values(points)
    rows = np.flatnonzero(np.isfinite(values) & np.isfinite(points).all(axis=1))
    work.claim(2 * len(rows) * dimension * (objective.cost + 5 * dimension))
    tips, found[rows] = points[rows], True
    nudges = 1e-9 * np.maximum(1, np.abs(tips).max(axis=1))

    def look(directions: Array) -> Array:
        beside = tips + nudges[:, None] * directions
        if settings.bounds is not None:
            beside = np.clip(beside, *settings.bounds.T)
        heights = objective.values(beside)
        found[rows] &= (heights > values[rows]) | (beside == tips).all(axis=1)
        return heights

    # A tilted cone can rise along every axis and still fall between them.
    lean = np.nan_to_num(np.column_stack([look(-axis) - look(axis) for axis in np.eye(dimension)]))
    look(lean / np.maximum(np.abs(lean).max(axis=1, keepdims=True), 1e-300))
    return found
