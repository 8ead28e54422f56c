"""The points that Krawczyk's test and the Hessian cannot settle: degenerate ones, kinks, poles."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from app.analysis.critical.anchors import Anchor, anchors_in
from app.analysis.critical.boxes import faces, join, split
from app.analysis.critical.factors import with_same_zeros
from app.analysis.critical.germs import STEADY, Approach, Term
from app.analysis.critical.problem import Problem
from app.analysis.critical.results import Kind
from app.analysis.critical.taylor import View, expansions
from app.formula import interval_rules as rules
from app.formula.derivatives import gradient
from app.formula.enclosures import corner_of, varying
from app.formula.graph import Node, apply, ordered
from app.formula.intervals import Flags, Interval

# A kind or a limit needs only some neighbourhood, so a very small one serves best.
_NEAR = 2.0**-200
_FURTHEST = 0.25
_SPLITS, _MOST_DIRECTIONS = 5, 2000
_GERM_COST, _DIRECTION_COST = 40_000, 80

Weights = list[Fraction]


class Finding(NamedTuple):
    anchor: Anchor
    # None where f has no value.
    kind: Kind | None
    smooth: bool
    # It is lower, or higher, than every point nearby.
    strict: bool
    # No other point of the box is critical.
    alone: bool


def _cube(size: int) -> Interval:
    return Interval.of(-np.ones((1, size)), np.ones((1, size)))


def _approach(
    problem: Problem, view: View, weights: Weights, directions: Interval, reach: float = _NEAR
) -> Approach:
    problem.spend(len(ordered([view.graph])) * (_GERM_COST + _DIRECTION_COST * len(directions)))
    return Approach(view.anchor, weights, directions, reach)


def _covers(size: int, settled: Callable[[Interval], Flags]) -> bool:
    """Whether every direction is `settled`, once the cube's surface is cut finely enough."""
    directions = faces(_cube(size))
    for _ in range(_SPLITS if size > 1 else 1):
        directions = directions[~settled(directions)]
        if not len(directions) or len(directions) > _MOST_DIRECTIONS:
            break
        directions = split(directions, _cube(size))
    return not len(directions)


def _weightings(problem: Problem, view: View) -> list[Weights]:
    """First those that make f change at one rate along every axis."""
    size = problem.dimension
    even = [Fraction(1)] * size
    if not 1 < size <= 8:
        return [even]
    orders = []
    for axis in np.eye(size):
        approach = _approach(problem, view, even, Interval.of([axis, -axis]))
        change = approach.germs([view.graph])[0].change
        clear = change.power > 0 and (abs(change.size).low > 0).any()
        orders.append(change.power if clear else None)
    highest = max((order for order in orders if order), default=Fraction(1))
    balanced = [highest / (order or highest) for order in orders]
    return [even] if balanced == even else [balanced, even]


def _kind(problem: Problem, view: View, weights: Weights) -> tuple[Kind, bool]:
    """The kind, and whether it is a strict extremum."""
    rises = falls = False
    signs: set[float] = set()

    def settled(directions: Interval) -> Flags:
        nonlocal rises, falls
        approach = _approach(problem, view, weights, directions)
        germ = approach.germs([view.graph])[0]
        change = germ.change
        if not germ.anchored:
            change = Term(approach.range(germ) - view.anchor[view.graph].bounds)
        up, down = change.size.low > 0, change.size.high < 0
        rises |= bool((up & approach.smooth).any())
        falls |= bool((down & approach.smooth).any())
        signs.update(np.sign(change.size.low[up | down]))
        return np.broadcast_to(up | down | change.size.empty | (rises and falls), len(directions))

    covered = _covers(problem.dimension, settled)
    if rises and falls:
        return ("inflection" if problem.dimension == 1 else "saddle"), False
    if covered and len(signs) == 1:
        return ("minimum" if 1 in signs else "maximum"), True
    return "undecided", False


def _reach(offsets: Interval, weights: Weights) -> float:
    """A t at which the approach covers the offsets."""
    pairs = zip(offsets.magnitude[0], weights, strict=True)
    return max(_NEAR, *(rules.power(Interval.of(x), 1 / weight).high[0] for x, weight in pairs))


def _alone(problem: Problem, view: View, weights: Weights) -> bool:
    reach = _reach(view.offsets, weights)
    if reach > _FURTHEST:
        return False
    slopes = gradient(view.graph, problem.dimension)
    equations = [*slopes, *with_same_zeros(slopes)]
    equation_nodes = len(ordered(equations))

    def settled(directions: Interval) -> Flags:
        approach = _approach(problem, view, weights, directions, reach)
        empty = approach.germs([view.graph])[0].change.size.empty
        smooth, sloping = approach.smooth.copy(), np.zeros(len(directions), bool)
        problem.spend(equation_nodes * (_GERM_COST + _DIRECTION_COST * len(directions)))
        for germ in approach.germs(equations):
            sloping |= abs(approach.whole(germ).size).low > 0
        return empty | (smooth & sloping)

    return _covers(problem.dimension, settled)


def _plain_view(problem: Problem, anchor: Anchor, box: Interval) -> View:
    return View(problem.graph, anchor, box - anchor.box)


def _views(problem: Problem, anchor: Anchor, box: Interval, smooth: bool) -> Iterator[View]:
    yield _plain_view(problem, anchor, box)
    if smooth:
        yield from expansions(problem, anchor, box)


def _has_derivative(problem: Problem, view: View) -> bool:
    """For a corner of the formula that is none of f, as in x·|x|: f changes less than linearly."""
    even = [Fraction(1)] * problem.dimension
    germ = _approach(problem, view, even, _cube(problem.dimension)).germs([view.graph])[0]
    bounded = germ.anchored and bool(np.isfinite(germ.change.size.width).all())
    return bounded and germ.change.order > (Fraction(1), Fraction(0))


def examine(
    problem: Problem, box: Interval, until: float, crossings: bool, isolate: bool
) -> Finding | None:
    """The special point of a small box, if it can be named exactly.

    `crossings` tries irrational points too. `isolate` tries to prove that it is alone.
    """
    for anchor in anchors_in(problem, box, crossings):
        value = anchor[problem.graph]
        smooth = bool(problem.run(problem.value, anchor.box).smooth[0])
        if smooth and not all(anchor[slope].is_zero for slope in problem.slopes):
            continue
        if not smooth and not is_singular(problem, anchor):
            continue
        kind: Kind | None = "undecided" if value.defined else None
        strict = alone = False
        for view in _views(problem, anchor, box, smooth):
            for weights in _weightings(problem, view):
                if kind == "undecided":
                    kind, strict = _kind(problem, view, weights)
                alone = alone or (isolate and _alone(problem, view, weights))
            if (kind != "undecided" and alone == isolate) or problem.spent > until:
                break
        if not smooth and value.defined:
            smooth = _has_derivative(problem, _plain_view(problem, anchor, box))
        settled = value.defined or bool(value.bounds.empty[0])
        return Finding(anchor, kind, smooth, strict, alone and settled)
    return None


def _pole_of(node: Node) -> Node | None:
    if node.op == "tan":
        return apply("cos", *node.args)
    return node.args[-1] if node.op in ("div", "log") else None


def is_singular(problem: Problem, anchor: Anchor) -> bool:
    """Whether a corner, a pole or the end of the domain lies exactly at the anchor."""
    moving = varying(problem.nodes)
    edges = (corner_of(node) or _pole_of(node) for node in problem.nodes if node in moving)
    return any(anchor[edge].is_zero for edge in edges if edge)


def sign_change_kind(problem: Problem, box: Interval) -> Kind:
    """In one variable: what the slopes at the ends of a box say of its only critical point."""
    found = problem.run(problem.gradient, join([Interval.of(box.low), Interval.of(box.high), box]))
    slopes = found.bounds[:2, 1]
    if not (found.smooth[:2].all() and found.continuous[2] and (abs(slopes).low > 0).all()):
        return "undecided"
    before, after = slopes.low > 0
    return "inflection" if before == after else "minimum" if after else "maximum"


def _inward(problem: Problem, anchor: Anchor, directions: Interval) -> Interval:
    """The parts of `directions` that do not leave the window at once."""
    low = np.where(anchor.box.high <= problem.window.low, 0.0, -1.0)
    high = np.where(anchor.box.low >= problem.window.high, 0.0, 1.0)
    kept = directions.meet(Interval(low, high))
    return kept[~kept.empty.any(axis=1)]


def falls_without_bound(problem: Problem, box: Interval) -> bool:
    """Whether f is proved to tend to −∞ along some ray in the window, towards a point of `box`."""
    size = problem.dimension
    axes = np.eye(size)[:4]
    slants = np.random.default_rng(0).uniform(-1, 1, (4 * (size > 1), size))
    rays = Interval.of(np.vstack([axes, -axes, slants, abs(slants), -abs(slants)]))
    for anchor in anchors_in(problem, box, True):
        if not is_singular(problem, anchor):
            continue
        view = _plain_view(problem, anchor, box)
        for ray in _inward(problem, anchor, rays).low:
            approach = _approach(problem, view, [Fraction(1)] * size, Interval.of([ray]))
            term = approach.whole(approach.germs([problem.graph])[0])
            if term.order < STEADY and term.size.high[0] < 0 and approach.smooth[0]:
                return True
    return False


def floor_near_hole(problem: Problem, box: Interval) -> float:
    """A lower bound of f on a small box around a point such as the 0 of x·log x or sin(x)/x."""
    weights = [Fraction(1)] * problem.dimension
    directions = split(faces(_cube(problem.dimension)), _cube(problem.dimension))
    for anchor in anchors_in(problem, box, True):
        view = _plain_view(problem, anchor, box)
        reach = _reach(view.offsets, weights)
        if reach <= _FURTHEST and is_singular(problem, anchor):
            inward = _inward(problem, anchor, directions)
            approach = _approach(problem, view, weights, inward, reach)
            values = approach.range(approach.germs([problem.graph])[0])
            return float(np.fmin.reduce([*values.low, *anchor[problem.graph].bounds.low, math.inf]))
    return -math.inf
