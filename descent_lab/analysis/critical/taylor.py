"""Taylor's polynomial at an exact point, for terms that cancel there: x − sin x, or x² − 2x + 1."""

from collections.abc import Iterator
from fractions import Fraction
from math import factorial, prod

from descent_lab.analysis.critical.boxes import padded
from descent_lab.analysis.critical.exact_points import Exact, ExactPoint
from descent_lab.analysis.critical.views import View
from descent_lab.analysis.critical.workspace import NODE_COST, Workspace
from descent_lab.formula.derivatives import gradient, hessian
from descent_lab.formula.enclosures import enclose
from descent_lab.formula.graph import ONE, ZERO, Node, constant, ordered, substitute, variable
from descent_lab.formula.intervals import Interval

_ORDERS = (4, 6, 8, 12)
_MOST_NODES = 4000


def _completed_squares(
    workspace: Workspace, centre: ExactPoint, offsets: Interval
) -> tuple[list[Node], Interval]:
    """New variables that make the Hessian diagonal, so that its flat directions lie along axes.

    Gives the old offsets in terms of the new, and a box that holds `offsets` in the new.
    """
    size = workspace.dimension
    old = [variable(index) for index in range(size)]
    entries = [[centre[entry].exact for entry in row] for row in hessian(workspace.graph, size)]
    matrix = [[x.rational for x in row if x is not None and not x.turns] for row in entries]
    if any(len(row) < size for row in matrix):
        return old, offsets
    offsets = Interval.of(offsets.low, offsets.high)
    for pivot in range(size):
        for other in range(size):
            if other == pivot or not matrix[pivot][pivot] or not matrix[pivot][other]:
                continue
            share = matrix[pivot][other] / matrix[pivot][pivot]
            if Exact(share).bits > 200:
                continue
            moved = {variable(pivot): variable(pivot) - constant(share) * variable(other)}
            old = [substitute(x, moved) for x in old]
            side = offsets[0, pivot] + Interval.around(share) * offsets[0, other]
            offsets.low[0, pivot], offsets.high[0, pivot] = side.low[0], side.high[0]
            for row in matrix:
                row[other] -= share * row[pivot]
            matrix[other] = [
                a - share * b for a, b in zip(matrix[other], matrix[pivot], strict=True)
            ]
    return old, offsets


def _polynomial(coefficients: dict[tuple[int, ...], Interval], offsets: Interval) -> View:
    """Each coefficient becomes one more variable, which stays put inside its interval."""
    size = offsets.low.shape[1]
    graph = ZERO
    for index, powers in enumerate(coefficients, size):
        monomial = prod((variable(i) ** n for i, n in enumerate(powers) if n), start=ONE)
        graph += variable(index) / prod(map(factorial, powers)) * monomial
    return View(graph, ExactPoint([*[Exact(Fraction(0))] * size, *coefficients.values()]), offsets)


def expansions(workspace: Workspace, centre: ExactPoint, box: Interval) -> Iterator[View]:
    """Ever longer polynomials. The last coefficients hold Lagrange's remainder over the box."""
    size = workspace.dimension
    coordinates = [x.exact for x in centre.coordinates if x.exact is not None]
    if len(coordinates) < size or size * len(workspace.nodes) > _MOST_NODES:
        return
    workspace.spend(10 * NODE_COST * size * len(workspace.nodes))
    moves, offsets = _completed_squares(
        workspace, centre, padded(box.hull(centre.box) - centre.box, 1e-30)
    )
    shift = [x.node for x in coordinates]
    graph = substitute(workspace.graph, {variable(i): shift[i] + moves[i] for i in range(size)})
    if not enclose([graph], offsets).smooth[0]:
        return
    origin = ExactPoint([Exact(Fraction(0))] * size)
    known: dict[tuple[int, ...], Interval] = {}
    layer = {(0,) * size: graph}
    for order in range(1, _ORDERS[-1] + 1):
        nodes = sum(len(ordered([node])) for node in layer.values())
        if nodes > _MOST_NODES:
            return
        workspace.spend(4 * NODE_COST * nodes)
        layer = {
            (*powers[:axis], powers[axis] + 1, *powers[axis + 1 :]): slope
            for powers, node in layer.items()
            for axis, slope in enumerate(gradient(node, size))
            if slope is not ZERO and not any(powers[axis + 1 :])
        }
        if order in _ORDERS or not layer:
            bounds = enclose(list(layer.values()), offsets).bounds
            yield _polynomial(known | {p: bounds[0, i] for i, p in enumerate(layer)}, offsets)
        if not layer:
            return
        known |= {p: origin[node].bounds for p, node in layer.items() if not origin[node].is_zero}
