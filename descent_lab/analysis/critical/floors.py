"""The same f in other forms, whose lower bounds are tight where those of the typed form are not."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np

from descent_lab.analysis.critical.factors import with_entropy_bounded, with_squares_gathered
from descent_lab.analysis.critical.problem import NODE_COST, Problem
from descent_lab.formula.graph import Node, constant, ordered, substitute, variable
from descent_lab.formula.intervals import Interval
from descent_lab.objective import Array

_MOST_NODES = 300


def _lows(problem: Problem, graph: Node, boxes: Interval) -> Array:
    lows = problem.run(problem.tape([graph]), boxes).bounds.low[:, 0]
    return np.where(np.isnan(lows), -math.inf, lows)


def floor_by_squares(problem: Problem, boxes: Interval, level: float) -> Array:
    """For when f − level is a square in disguise, as x² + 2xy + y² is."""
    exact = constant(Fraction(level).limit_denominator(10**6))
    return _lows(problem, with_squares_gathered(problem.graph - exact) + exact, boxes)


def floor_by_entropy(problem: Problem, boxes: Interval) -> Array:
    """For the edge along which a term u·log u ends."""
    small = len(problem.nodes) <= _MOST_NODES
    return _lows(problem, with_entropy_bounded(problem.graph) if small else problem.graph, boxes)


def compositions(problem: Problem, parts: Iterable[Node]) -> Iterator[tuple[Node, Node]]:
    """g and u, for each u among `parts` such that f is g(u), as a function of x² + y² is."""
    if len(problem.nodes) > _MOST_NODES:
        return
    inputs = {node for node in problem.nodes if node.op == "variable"}
    stand_in = variable(problem.dimension)
    for inner in parts:
        if not inputs <= set(ordered([inner])):
            continue
        problem.spend(NODE_COST * len(problem.nodes))
        outer = substitute(problem.graph, {inner: stand_in})
        if inputs.isdisjoint(ordered([outer])):
            yield substitute(outer, {stand_in: variable(0)}), inner


def innermost_composition(problem: Problem) -> tuple[Node, Node] | None:
    """One that leaves fewer variables."""
    return next(compositions(problem, problem.nodes[:-1] if problem.dimension > 1 else []), None)


def outer_problem(problem: Problem, boxes: Interval) -> Problem | None:
    """If f is g(u): g on the range of u in `boxes`."""
    if (found := innermost_composition(problem)) is None:
        return None
    outer, inner = found
    values = problem.run(problem.tape([inner]), boxes).bounds
    span = Interval.of([[values.low.min()]], [[values.high.max()]])
    return Problem(outer, span) if 0 < span.width.item() < 1e150 else None
