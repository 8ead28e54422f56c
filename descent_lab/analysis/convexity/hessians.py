"""Convexity from second derivatives: of a smooth function, or piece by piece between kinks."""

from functools import cache
from itertools import combinations, product

import numpy as np

from descent_lab.analysis.convexity import matrices
from descent_lab.analysis.convexity.regions import Budget, Region
from descent_lab.analysis.convexity.signs import ALGEBRA_PASSES, NOT_NEGATIVE, Signs
from descent_lab.formula.algebra import polynomial
from descent_lab.formula.derivatives import gradient
from descent_lab.formula.graph import (
    ONE,
    ZERO,
    Node,
    apply,
    fits,
    fold,
    rebuild,
    substitute,
    variable,
)
from descent_lab.formula.intervals import Interval
from descent_lab.formula.operations import row_of
from descent_lab.formula.singularities import in_terms_of_abs
from descent_lab.formula.sums import sum_of, terms_of

_MOST_KINKS = 4
_LARGEST_EXPANDED = 4
_ARITHMETIC = {"constant", "variable", "add", "sub", "neg", "mul", "div", "power"}


def hessian_entries(root: Node, axes: list[int], budget: Budget) -> list[Node]:
    """The second derivatives in the variables `axes`, row after row."""
    size = axes[-1] + 1
    budget.walk([root], 8)
    slopes = gradient(root, size)
    rows = {}
    for i in axes:
        budget.walk([slopes[i]], 8)
        rows[i] = gradient(slopes[i], size)
    return [rows[min(i, j)][max(i, j)] for i in axes for j in axes]


def stack(entries: Interval, budget: Budget) -> Interval:
    """Rows of `hessian_entries` as matrices, having paid for bounding their eigenvalues."""
    count, size = len(entries), round(entries.low.shape[1] ** 0.5)
    budget.spend(matrices.cost(count, size))
    return entries.reshape(count, size, size)


def has_kinks(root: Node, budget: Budget) -> bool:
    return any(row_of(node).with_abs for node in budget.walk([root]))


def quadratic_curves_up(root: Node, budget: Budget) -> bool | None:
    """The exact answer for a polynomial of degree 2 or less, and None for anything else."""
    if any(node.op not in _ARITHMETIC for node in budget.walk([root])):
        return None
    size = max(budget.variables([root]), default=0) + 1
    budget.walk([root], ALGEBRA_PASSES)
    expanded = polynomial(root, size)
    if expanded is None or matrices.degree(expanded) > 2:
        return None
    budget.spend(300 * size * len(expanded) + 10 * size**4)
    return matrices.never_negative({p: w for p, w in expanded.items() if sum(p) == 2})


def curves_up(root: Node, signs: Signs) -> bool:
    """Whether `root` is proved smooth, with a positive semidefinite Hessian, on the region."""
    region, budget = signs.region, signs.region.budget
    axes = budget.variables([root])
    if not axes:
        return True
    answer = quadratic_curves_up(root, budget)
    if answer or (answer is False and not region.conditions):  # conditions may leave no points
        return answer
    entries = hessian_entries(root, axes, budget)
    if len(axes) == 1:
        return signs.shows(entries[0], NOT_NEGATIVE) and signs.smooth(root)
    if _seen_to_curve_down(entries, region) or not signs.smooth(root):
        return False
    if region.everywhere(entries, lambda found: matrices.semidefinite(stack(found.bounds, budget))):
        return True
    return len(axes) <= _LARGEST_EXPANDED and all(
        signs.shows(minor, NOT_NEGATIVE) for minor in _principal_minors(entries, len(axes))
    )


def never_flat(entries: list[Node], signs: Signs) -> bool:
    """Given the Hessian of a smooth convex function: is it shown to be straight on no segment?"""
    region = signs.region
    size = len(region.window)
    diagonal = entries[:: size + 1]
    if sum(entry is not ZERO for entry in entries) == sum(entry is not ZERO for entry in diagonal):
        # A smooth formula in one variable is straight either everywhere or on no stretch at all.
        return bool((region.bounds(diagonal, region.probes).low > 0).any(axis=0).all())
    # The edges of the window hold segments too, so the determinant must be positive on them.
    return size <= _LARGEST_EXPANDED and signs.positive_to_the_edges(
        _principal_minors(entries, size)[-1]
    )


def _seen_to_curve_down(entries: list[Node], region: Region) -> bool:
    seen = stack(region.bounds(entries, region.probes), region.budget).middle
    eigenvalues = np.linalg.eigvalsh(np.nan_to_num(seen, posinf=0, neginf=0))
    return bool((eigenvalues[:, 0] < -1e-6 * abs(eigenvalues[:, -1])).any())


def _principal_minors(entries: list[Node], size: int) -> list[Node]:
    """A symmetric matrix is positive semidefinite just when none of these is negative."""

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Node:
        total = ZERO if rows else ONE
        for place, column in enumerate(columns):
            if (entry := entries[rows[0] * size + column]) is not ZERO:
                term = entry * minor(rows[1:], columns[:place] + columns[place + 1 :])
                total = total - term if place % 2 else total + term
        return total

    subsets = (rows for count in range(size) for rows in combinations(range(size), count + 1))
    return [minor(rows, rows) for rows in subsets]


def _with_abs_only(node: Node, args: list[Node]) -> Node:
    if row_of(node).with_abs:
        kink, with_size = in_terms_of_abs(node, args)
        return with_size(apply("abs", kink))
    return rebuild(node, args)


def pieces_curve_up(root: Node, region: Region) -> bool:
    """Whether each smooth piece curves up, and the slope can only rise across each kink.

    Across the kink of |k| the slope jumps by a positive multiple of ∂f/∂|k|.
    """
    region.budget.walk([root], 4)
    root = fold([root], _with_abs_only)[0]
    kinks = [node for node in region.budget.walk([root]) if node.op == "abs"]
    return len(kinks) <= _MOST_KINKS and all(
        _piece_curves_up(root, dict(zip(kinks, sides, strict=True)), region)
        for sides in product((1, -1), repeat=len(kinks))
    )


def _piece_curves_up(root: Node, sides: dict[Node, int], region: Region) -> bool:
    # Each |k| becomes ±k plus an extra variable, whose derivative at zero is ∂f/∂|k|.
    size = len(region.window)
    extras = {kink: variable(size + index) for index, kink in enumerate(sides)}
    sizes: list[Node] = []

    def visit(node: Node, args: list[Node]) -> Node:
        if node not in sides:
            return rebuild(node, args)
        sizes.append(sides[node] * args[0])
        return sizes[-1] + extras[node]

    def settled(node: Node) -> Node:
        region.budget.walk([node], 4)
        return substitute(node, dict.fromkeys(extras.values(), ZERO))

    nudged = fold([root], visit)[0]
    conditions = [settled(node) for node in sizes]
    piece = region.where(*conditions)
    jumps = [settled(slope) for slope in gradient(nudged, size + len(sides))[size:]]
    return curves_up(settled(nudged), Signs(piece)) and all(
        _rises_across(jump, edge, piece) for jump, edge in zip(jumps, conditions, strict=True)
    )


def _rises_across(jump: Node, edge: Node, piece: Region) -> bool:
    """Whether `jump` is 0 or more where `edge` is zero."""
    signs = Signs(piece.where(-edge))
    terms = terms_of(edge)
    solved = next((term for term in terms if term is not ONE), None)
    if solved is not None:
        weight = terms.pop(solved)
        others = [(term, -own / weight) for term, own in terms.items()]
        if all(fits(share) for _, share in others) and signs.shows(
            substitute(jump, {solved: sum_of(others)}), NOT_NEGATIVE
        ):
            return True
    return signs.shows(jump, NOT_NEGATIVE)
