"""What f does near a point where it has no value: fall without bound, or stay above a floor."""

import math
from fractions import Fraction

import numpy as np

from descent_lab.analysis.critical.asymptotics import STEADY
from descent_lab.analysis.critical.boxes import faces, split
from descent_lab.analysis.critical.exact_points import ExactPoint, exact_points_in, is_singular
from descent_lab.analysis.critical.views import FURTHEST, approach_to, cube, plain_view, reach_of
from descent_lab.analysis.critical.workspace import Workspace
from descent_lab.formula.intervals import Interval


def _inward(workspace: Workspace, centre: ExactPoint, directions: Interval) -> Interval:
    """The parts of `directions` that do not leave the window at once."""
    low = np.where(centre.box.high <= workspace.window.low, 0.0, -1.0)
    high = np.where(centre.box.low >= workspace.window.high, 0.0, 1.0)
    kept = directions.meet(Interval(low, high))
    return kept[~kept.empty.any(axis=1)]


def falls_without_bound(workspace: Workspace, box: Interval) -> bool:
    """Whether f is proved to tend to −∞ along some ray in the window, towards a point of `box`."""
    size = workspace.dimension
    axes = np.eye(size)[:4]
    slants = np.random.default_rng(0).uniform(-1, 1, (4 * (size > 1), size))
    rays = Interval.of(np.vstack([axes, -axes, slants, abs(slants), -abs(slants)]))
    for centre in exact_points_in(workspace, box, True):
        if not is_singular(workspace, centre):
            continue
        view = plain_view(workspace, centre, box)
        for ray in _inward(workspace, centre, rays).low:
            approach = approach_to(workspace, view, [Fraction(1)] * size, Interval.of([ray]))
            term = approach.whole(approach.expand([workspace.graph])[0])
            if term.order < STEADY and term.size.high[0] < 0 and approach.smooth[0]:
                return True
    return False


def floor_near_hole(workspace: Workspace, box: Interval) -> float:
    """A lower bound of f on a small box around a point such as the 0 of x·log x or sin(x)/x."""
    weights = [Fraction(1)] * workspace.dimension
    directions = split(faces(cube(workspace.dimension)), cube(workspace.dimension))
    for centre in exact_points_in(workspace, box, True):
        view = plain_view(workspace, centre, box)
        reach = reach_of(view.offsets, weights)
        if reach <= FURTHEST and is_singular(workspace, centre):
            inward = _inward(workspace, centre, directions)
            approach = approach_to(workspace, view, weights, inward, reach)
            values = approach.range(approach.expand([workspace.graph])[0])
            return float(
                np.fmin.reduce([*values.low, *centre[workspace.graph].bounds.low, math.inf])
            )
    return -math.inf
