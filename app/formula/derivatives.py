"""Reverse-mode derivatives. A derivative is a graph too, so it can be differentiated again."""

from app.formula.graph import ONE, ZERO, Node, ordered, variable, varying
from app.formula.operations import OPERATIONS


def gradient(root: Node, dimension: int) -> list[Node]:
    """∂root/∂x for the first `dimension` variables. It means nothing where `root` has no value."""
    nodes = ordered([root])
    moving = varying(nodes, dimension)

    sensitivity = {root: ONE}
    for node in reversed(nodes):
        if not node.args or node not in moving or node not in sensitivity:
            continue
        partials = OPERATIONS[node.op].partials(node, *node.args)
        for arg, partial in zip(node.args, partials, strict=True):
            if arg in moving and partial is not ZERO:
                sensitivity[arg] = sensitivity.get(arg, ZERO) + sensitivity[node] * partial
    return [sensitivity.get(variable(index), ZERO) for index in range(dimension)]


def hessian(root: Node, dimension: int) -> list[list[Node]]:
    """The symmetric matrix of second derivatives. Its size is about `dimension` gradients'."""
    rows = [gradient(slope, dimension) for slope in gradient(root, dimension)]
    return [[rows[min(i, j)][max(i, j)] for j in range(dimension)] for i in range(dimension)]


def hessian_times_vector(root: Node, dimension: int) -> list[Node]:
    """The Hessian times a vector, whose components are the variables from `dimension` on."""
    slopes = gradient(root, dimension)
    along = sum((slope * variable(dimension + i) for i, slope in enumerate(slopes)), ZERO)
    return gradient(along, dimension)
