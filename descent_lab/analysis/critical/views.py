"""A function as seen from a centre, and the approaches that are made to it."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from descent_lab.analysis.critical.asymptotics import Approach
from descent_lab.analysis.critical.exact_points import ExactPoint
from descent_lab.analysis.critical.workspace import Workspace
from descent_lab.formula import interval_rules as rules
from descent_lab.formula.graph import Node, ordered
from descent_lab.formula.intervals import Interval

# A kind or a limit needs only some neighbourhood, so a very small one serves best.
_NEAR = 2.0**-200
FURTHEST = 0.25

Weights = list[Fraction]


class View(NamedTuple):
    """f near a point, up to a constant and a linear change of variables."""

    graph: Node
    centre: ExactPoint
    # Holds the box under study, measured from the centre.
    offsets: Interval


def plain_view(workspace: Workspace, centre: ExactPoint, box: Interval) -> View:
    return View(workspace.graph, centre, box - centre.box)


def expansion_cost(nodes: int, directions: int) -> float:
    return nodes * (60_000 + 80 * directions)


def cube(size: int) -> Interval:
    return Interval.of(-np.ones((1, size)), np.ones((1, size)))


def approach_to(
    workspace: Workspace, view: View, weights: Weights, directions: Interval, reach: float = _NEAR
) -> Approach:
    workspace.spend(expansion_cost(len(ordered([view.graph])), len(directions)))
    return Approach(view.centre, weights, directions, reach)


def reach_of(offsets: Interval, weights: Weights) -> float:
    """A t at which the approach covers the offsets."""
    pairs = zip(offsets.magnitude[0], weights, strict=True)
    return max(_NEAR, *(rules.power(Interval.of(x), 1 / weight).high[0] for x, weight in pairs))
