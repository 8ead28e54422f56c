"""What f does near a point where it has no value: fall without bound, or stay above a floor."""

import math
from fractions import Fraction

import numpy as np

from descent_lab.analysis.critical.asymptotics import STEADY
from descent_lab.analysis.critical.boxes import faces, split
from descent_lab.analysis.critical.exact_points import ExactPoint, exact_points_in, is_singular
from descent_lab.analysis.critical.problem import Problem
from descent_lab.analysis.critical.views import FURTHEST, approach_to, cube, plain_view, reach_of
from descent_lab.formula.intervals import Interval


def _inward(problem: Problem, centre: ExactPoint, directions: Interval) -> Interval:
    """The parts of `directions` that do not leave the window at once."""
    low = np.where(centre.box.high <= problem.window.low, 0.0, -1.0)
    high = np.where(centre.box.low >= problem.window.high, 0.0, 1.0)
    kept = directions.meet(Interval(low, high))
    return kept[~kept.empty.any(axis=1)]


def falls_without_bound(problem: Problem, box: Interval) -> bool:
    """Whether f is proved to tend to −∞ along some ray in the window, towards a point of `box`."""
    size = problem.dimension
    axes = np.eye(size)[:4]
    slants = np.random.default_rng(0).uniform(-1, 1, (4 * (size > 1), size))
    rays = Interval.of(np.vstack([axes, -axes, slants, abs(slants), -abs(slants)]))
    for centre in exact_points_in(problem, box, True):
        if not is_singular(problem, centre):
            continue
        view = plain_view(problem, centre, box)
        for ray in _inward(problem, centre, rays).low:
            approach = approach_to(problem, view, [Fraction(1)] * size, Interval.of([ray]))
            term = approach.whole(approach.expand([problem.graph])[0])
            if term.order < STEADY and term.size.high[0] < 0 and approach.smooth[0]:
                return True
    return False


def floor_near_hole(problem: Problem, box: Interval) -> float:
    """A lower bound of f on a small box around a point such as the 0 of x·log x or sin(x)/x."""
    weights = [Fraction(1)] * problem.dimension
    directions = split(faces(cube(problem.dimension)), cube(problem.dimension))
    for centre in exact_points_in(problem, box, True):
        view = plain_view(problem, centre, box)
        reach = reach_of(view.offsets, weights)
        if reach <= FURTHEST and is_singular(problem, centre):
            inward = _inward(problem, centre, directions)
            approach = approach_to(problem, view, weights, inward, reach)
            values = approach.range(approach.expand([problem.graph])[0])
            return float(np.fmin.reduce([*values.low, *centre[problem.graph].bounds.low, math.inf]))
    return -math.inf
