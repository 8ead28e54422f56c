"""The exact value of an operation on constants, as far as its row tells."""

from collections.abc import Callable

from descent_lab.formula.graph import PI, ZERO, Node, constant
from descent_lab.formula.operations import row_of
from descent_lab.formula.singularities import corner_of
from descent_lab.formula.sums import terms_of


def rational_sign(node: Node) -> int | None:
    return (node.number > 0) - (node.number < 0) if node.op == "constant" else None


def special_value(node: Node, sign_of: Callable[[Node], int | None] = rational_sign) -> Node | None:
    """What `node` equals if it has a value. `sign_of` gives a constant's proved sign, or None."""
    row = row_of(node)
    if row.branches and (corner := corner_of(node)):
        side = sign_of(corner)
        if side or (side == 0 and not row.jumps):
            return row.branches(*node.args)[side < 0]
    if row.arity != 1:
        return None
    (argument,) = node.args
    if row.periodic and (terms := terms_of(argument)).keys() == {PI}:
        argument = constant(terms[PI] % 2) * PI if terms[PI] % 2 else ZERO
    return ZERO if argument is ZERO and row.parity == -1 else row.special_values.get(argument)
