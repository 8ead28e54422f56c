"""Reverse-mode derivatives. A derivative is a graph too, so it can be differentiated again."""

from descent_lab.formula.graph import ONE, ZERO, Node, apply, ordered, variable, varying
from descent_lab.formula.operations import OPERATIONS


def gradient(root: Node, dimension: int, gated: bool = False) -> list[Node]:
    """∂root/∂x for the first `dimension` variables. It means nothing where `root` has no value.

    `gated` is for machine code. As in PyTorch, a branch that `max` or `relu` did not choose then
    gets 0 even under an infinite slope, so that sqrt(relu(x)) is flat for x < 0.
    """
    nodes = ordered([root])
    moving = varying(nodes, dimension)

    sensitivity = {root: ONE}
    for node in reversed(nodes):
        if not node.args or node not in moving or node not in sensitivity:
            continue
        row, above = OPERATIONS[node.op], sensitivity[node]
        gate = gated and row.chooses and above.op != "constant"
        for arg, partial in zip(node.args, row.partials(node, *node.args), strict=True):
            if arg in moving and partial is not ZERO:
                share = apply("gate", above, partial) if gate else above * partial
                sensitivity[arg] = sensitivity.get(arg, ZERO) + share
    return [sensitivity.get(variable(index), ZERO) for index in range(dimension)]


def hessian(root: Node, dimension: int) -> list[list[Node]]:
    """The symmetric matrix of second derivatives. Its size is about `dimension` gradients'."""
    rows = [gradient(slope, dimension) for slope in gradient(root, dimension)]
    return [[rows[min(i, j)][max(i, j)] for j in range(dimension)] for i in range(dimension)]


def hessian_times_vector(root: Node, dimension: int) -> list[Node]:
    """The Hessian times a vector, whose components are the variables from `dimension` on."""
    slopes = gradient(root, dimension, gated=True)
    along = sum((slope * variable(dimension + i) for i, slope in enumerate(slopes)), ZERO)
    return gradient(along, dimension, gated=True)
