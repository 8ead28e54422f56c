"""Where an expression has a corner or a pole, or its domain ends."""

from collections.abc import Callable, Sequence

from descent_lab.formula.graph import Node, varying
from descent_lab.formula.operations import OPERATIONS, Need

# The operations that are smooth but for |k|, where k is their `kink`: in terms of that |k|.
IN_TERMS_OF_ABS: dict[str, Callable[[Sequence[Node], Node], Node]] = {
    "abs": lambda args, size: size,
    "relu": lambda args, size: (args[0] + size) / 2,
    "max": lambda args, size: (args[0] + args[1] + size) / 2,
    "min": lambda args, size: (args[0] + args[1] - size) / 2,
}


def kink_of(op: str, args: Sequence[Node]) -> Node:
    """The k of an operation of `IN_TERMS_OF_ABS`."""
    return args[0] - args[1] if op in ("max", "min") else args[0]


def corner_of(node: Node) -> Node | None:
    """An expression that is zero wherever this operation has a value but is not smooth."""
    if not node.args:
        return None
    row = OPERATIONS[node.op]
    if row.kink:
        return row.kink(*node.args)
    return row.cusp(node, *node.args) if row.cusp else None


def corners_among(nodes: Sequence[Node]) -> dict[Node, Node]:
    """The `corner_of` each node that has one and depends on a variable. Arguments come first."""
    moving = varying(nodes)
    return {node: edge for node in nodes if node in moving and (edge := corner_of(node))}


def need_of(node: Node) -> Need | None:
    """An expression, and the sign that it must keep for this operation to have a value."""
    rule = OPERATIONS[node.op].needs if node.args else None
    return rule(node, *node.args) if rule else None


def pole_of(node: Node) -> Node | None:
    """An expression at whose zeros this operation has no value."""
    need = need_of(node)
    return need[0] if need and need[1] != "not negative" else None
