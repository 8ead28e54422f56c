"""The graph as a SymPy expression, which the tests and benchmarks take as a second opinion.

No request uses it: SymPy can run without bound, and simplifies domains away (`x/x`).
"""

from collections.abc import Sequence
from typing import Any

from descent_lab.formula.graph import Node, fold
from descent_lab.formula.operations import OPERATIONS, operands


def to_sympy(root: Node, symbols: Sequence[Any]) -> Any:
    """`root`, which has no parameters, with `symbols[i]` for variable i."""
    import sympy

    def visit(node: Node, args: list[Any]) -> Any:
        if node.op == "constant":
            return sympy.Rational(node.number.numerator, node.number.denominator)
        if node.op == "variable":
            return symbols[node.index]
        if node.op == "pi":
            return sympy.pi
        row = OPERATIONS[node.op]
        if row.symbolic:
            return row.symbolic(sympy, *operands(node, args))
        return row.by_definition(args, visit) if row.definition else getattr(sympy, node.op)(*args)

    return fold([root], visit)[0]
