"""The syntax tree as an expression graph."""

import math
import operator
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import reduce

from descent_lab.formula.graph import ARITHMETIC, PI, Node, constant, fold_into
from descent_lab.formula.parsing.brackets import STRAY_COMMA
from descent_lab.formula.parsing.stable import stabilised
from descent_lab.formula.syntax import Syntax, mistake, reduce_tree
from descent_lab.formula.vocabulary import CONSTANTS, FUNCTIONS

_LONGEST_NUMBER = 400
_TOO_LARGE = "This number is too large: the largest that a computer holds is about 1.8e308."
_ON_FLOATS: dict[str, Callable[..., float]] = ARITHMETIC | {"abs": abs, "max": max, "min": min}


def _number(tree: Syntax) -> Node:
    if len(tree.text) > _LONGEST_NUMBER:
        raise mistake(f"A number may have {_LONGEST_NUMBER} digits at most.", tree.position)
    rounded = float(tree.text)
    if math.isinf(rounded):
        raise mistake(_TOO_LARGE, tree.position)
    if rounded:
        return constant(Fraction(Decimal(tree.text)))
    if Decimal(tree.text.lower().partition("e")[0]):
        raise mistake(
            "This number is too small: the smallest that a computer holds is about 5e-324.",
            tree.position,
        )
    return constant(0)


def _rough_value(node: Node, args: list[float]) -> float:
    """Of a constant part of a graph, to catch an overflow. NaN stands for any other part."""
    if any(map(math.isinf, args)):
        return math.inf
    if any(map(math.isnan, args)):
        return math.nan
    try:
        if node.op == "constant":
            return float(node.number)
        if node.op == "power":
            return math.pow(args[0], node.number)
        rule = _ON_FLOATS.get(node.op) or getattr(math, node.op, None)
        return rule(*args) if rule else math.nan
    except OverflowError:
        return math.inf
    except (ValueError, ZeroDivisionError, TypeError):
        return math.nan


def _plus(total: Node, term: Node) -> Node:
    if term.op == "neg" or (term.op == "constant" and term.number < 0):
        return total - -term
    return total + term


def graph_of(root: Syntax, leaves: Mapping[str, Node]) -> Node:
    """The graph of `root`, whose names stand for `leaves`."""
    rough_values = {PI: math.pi}

    def build(tree: Syntax, args: list[Node]) -> Node:
        match tree.kind:
            case "number":
                return _number(tree)
            case "name":
                return leaves[tree.text]
            case "constant":
                return CONSTANTS[tree.text]
            case "group":
                if len(args) > 1:
                    raise mistake(STRAY_COMMA, tree.children[1].position)
                return args[0]
            case "negative":
                return -args[0]
            case "sum":
                return reduce(_plus, args)
            case "product":
                return reduce(operator.mul, args)
            case "fraction":
                return args[0] / args[1]
            case "power":
                return args[0] ** args[1]
            case "call":
                return FUNCTIONS[tree.text].build(*args)

    def build_finite(tree: Syntax, args: list[Node]) -> Node:
        node = build(tree, args)
        if math.isinf(fold_into(rough_values, node, _rough_value)):
            raise mistake(_TOO_LARGE, tree.position)
        return node

    return stabilised(reduce_tree(root, build_finite))
