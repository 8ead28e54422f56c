"""The minima of a window, and the one that lies below each ball."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from descent_lab import parallel, work
from descent_lab.analysis.critical import CriticalPoints, find_critical_points
from descent_lab.analysis.runs.settling import STALLED, UNLISTED, Terrain, settle
from descent_lab.analysis.windows import allowed_part, contains, within
from descent_lab.formula.formula import Formula, formula_from
from descent_lab.native import warm_up
from descent_lab.objective import Array, Objective
from descent_lab.optimizers.endings import Flags
from descent_lab.optimizers.step import Integers

# Two places this close, in widths of the window, are one.
_SAME_PLACE = 1e-6


@dataclass(frozen=True)
class Well:
    at: Array
    value: float
    is_global: bool | None

    def describe(self) -> dict[str, Any]:
        return {"at": self.at, "value": self.value, "global": self.is_global}


def rank(found: CriticalPoints, window: Array, at: Array, value: float) -> bool | None:
    """Whether a minimum is a lowest point of the window; None when that is not proved."""

    def same(other: Array) -> bool:
        return bool((np.abs(other - at) <= _SAME_PLACE * np.ptp(window, axis=1)).all())

    if listed := [point for point in found.points if same(point.at)]:
        return min(listed, key=lambda point: np.abs(point.at - at).max()).is_global
    lowest = found.minimum
    if lowest is None:
        return False if found.unbounded else None
    if any(same(place) for place in lowest.at):
        return True if lowest.proved else None
    return False if value - lowest.value > 1e-9 * max(abs(value), abs(lowest.value), 1) else None


def _settle(formula: Formula, terrain: Terrain, points: Array) -> Integers:
    size = formula.dimension
    found = np.empty(len(points), np.int64)

    def run(begin: int, end: int) -> None:
        room, square = np.zeros((5, 2 * size)), np.zeros((2, size, size))
        settle(terrain, points[begin:end], found[begin:end], room, square)

    work_each = 20 * (100 + 2 * size * formula.cost + size**3 + terrain.landmarks.size)
    work.claim(len(points) * work_each, "the number of balls")
    parallel.in_pieces(run, len(points), work_each)
    return found


def _slides_to(formula: Formula, points: Array, goals: Array, widths: Array) -> Flags:
    """Whether a stalled ball belongs to its goal: f only falls on the line there.

    A ball stalls on the floor of a kinked valley, and where rounding hides the slope.
    """
    work.claim(len(points) * 17 * (formula.cost + 20), "the number of balls")
    previous, slopes = formula.gradients(points)
    close = (np.abs(goals - points) <= 1e-3 * widths).all(axis=1)
    falling = close | (np.abs(slopes).max(axis=1) > 1e-6)
    for share in np.linspace(0, 1, 17)[1:]:
        values = formula.values(points + share * (goals - points))
        falling &= values <= previous + 1e-14 * np.abs(previous)
        previous = values
    return np.asarray(falling)


def _formula_basins(
    formula: Formula, window: Array, bounds: Array | None, points: Array
) -> tuple[list[Well], Integers]:
    found, widths = find_critical_points(formula, window), np.ptp(window, axis=1)
    minima = [point for point in found.points if point.kind == "minimum"]
    wells = [Well(point.at, point.value, point.is_global) for point in minima]
    others = [point.at for point in found.points if point.kind != "minimum"]
    landmarks = np.array([well.at for well in wells] + others).reshape(-1, formula.dimension)
    limits = np.tile([-np.inf, np.inf], (formula.dimension, 1)) if bounds is None else bounds
    gradient, curvature = formula.routine("gradient"), formula.routine("curvature")
    addresses = gradient.addresses, curvature.addresses
    points = np.clip(points, limits[:, 0], limits[:, 1])
    basins = _settle(
        formula, Terrain(*addresses, limits, 1 / widths, landmarks, len(wells)), points
    )

    stalled = np.flatnonzero(basins == STALLED)
    if len(stalled) and wells:
        nearest, least = np.zeros(len(stalled), np.int64), np.full(len(stalled), np.inf)
        work.claim(10 * len(stalled) * landmarks.size, "the number of balls")
        for index, landmark in enumerate(landmarks):
            distance = np.square((points[stalled] - landmark) / widths).sum(axis=1)
            nearest, least = np.where(distance < least, index, nearest), np.minimum(distance, least)
        slides = (nearest < len(wells)) & _slides_to(
            formula, points[stalled], landmarks[nearest], widths
        )
        basins[stalled[slides]] = nearest[slides]

    # Minima against a bound, and those that an incomplete survey missed.
    unlisted = np.flatnonzero(basins == UNLISTED)
    basins[unlisted] = -1
    unlisted = unlisted[within(window, points[unlisted])]
    while len(unlisted):
        work.claim(1e5 + 20 * points[unlisted].size, "the number of balls")
        at = points[unlisted[0]].copy()
        value = float(formula.gradients(at[None])[0][0])
        here = (np.abs(points[unlisted] - at) <= _SAME_PLACE * widths).all(axis=1)
        basins[unlisted[here]] = len(wells)
        wells.append(Well(at, value, rank(found, window, at, value)))
        unlisted = unlisted[~here]
    return wells, basins


def find_basins(
    objective: Objective, window: Array, bounds: Array | None, points: Array
) -> tuple[list[Well], Integers]:
    """The window's minima, and for each point an index into them or -1. NaN is a lost ball."""
    basins = np.full(len(points), -1)
    present = np.isfinite(points).all(axis=1)
    region = allowed_part(window, bounds)
    if region is None:
        return [], basins
    if isinstance(objective, Formula):
        wells, basins[present] = _formula_basins(objective, region, bounds, points[present])
        return wells, basins
    optimum = objective.optimum() if objective.convex_because() else None
    if optimum and optimum.point is not None and optimum.unique and contains(region, optimum.point):
        basins[present] = 0
        return [Well(optimum.point, optimum.value, True)], basins
    return [], basins


@warm_up
def compile_careful_descent() -> None:
    find_basins(formula_from("x^2"), np.array([[-1.0, 1.0]]), None, np.ones((1, 1)))
