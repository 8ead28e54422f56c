"""What a proof starts from: a function with a value inside the window, and no jumps on it."""

from collections.abc import Callable
from fractions import Fraction

from app.analysis.convexity.signs import (
    NOT_NEGATIVE,
    NOT_POSITIVE,
    NOT_ZERO,
    POSITIVE,
    Signs,
    SignSet,
)
from app.formula.graph import MINUS_ONE, ONE, ZERO, Node, apply, fold, rebuild

_SWITCHES = ("abs", "relu", "sign", "max", "min")
_FEW_SWITCHES = 12

# What each operation needs in order to have a value.
_NEEDS: dict[str, Callable[..., tuple[Node, SignSet] | None]] = {
    "div": lambda y, a, b: (b, NOT_ZERO),
    "log": lambda y, x: (x, POSITIVE),
    "tan": lambda y, x: (apply("cos", x), NOT_ZERO),
    "power": lambda y, x: (x, NOT_NEGATIVE) if y.number.denominator % 2 == 0 else None,
    "pow": lambda y, a, b: (a, NOT_NEGATIVE),
    **dict.fromkeys(["asin", "acos"], lambda y, x: (1 - x**2, NOT_NEGATIVE)),
}


def need_of(node: Node) -> tuple[Node, SignSet] | None:
    """An expression, and the signs that it must keep for `node` to have a value."""
    return _NEEDS[node.op](node, *node.args) if node.op in _NEEDS else None


def obstacle(root: Node, signs: Signs) -> Node | None:
    """The first part not proved to have a value inside the window, and no jump up to its edges.

    Without one, convexity inside the window carries over to each edge point with a value.
    """
    for node in signs.region.budget.walk([root]):
        need = need_of(node)
        if (need and not signs.shows(*need)) or _may_jump(node, signs):
            return node
    return None


def _may_jump(node: Node, signs: Signs) -> bool:
    def clear_of_zero(arg: Node) -> bool:
        return signs.region.everywhere([arg], lambda found: abs(found.bounds).low[:, 0] > 0)

    if node.op != "pow":
        return node.op == "sign" and not clear_of_zero(node.args[0])
    # 0^b jumps at b = 0, though not along a^a.
    base, exponent = node.args
    if signs.shows(base, POSITIVE):
        return not (base is exponent or clear_of_zero(base) or clear_of_zero(exponent))
    return not (signs.shows(exponent, POSITIVE) and clear_of_zero(exponent))


def simplified(root: Node, signs: Signs) -> Node:
    """The same function inside the window, without the kinks that it never reaches."""
    thorough = (
        sum(node.op in _SWITCHES for node in signs.region.budget.walk([root])) <= _FEW_SWITCHES
    )

    def keeps(node: Node, decider: Node, allowed: SignSet) -> bool:
        if thorough or node.op == "sign":
            return signs.shows(decider, allowed)
        return signs.evident(decider) <= allowed

    def visit(node: Node, args: list[Node]) -> Node:
        if node.op == "pow" and signs.shows(args[0], POSITIVE):
            return apply("exp", args[1] * apply("log", args[0]))
        if node.op in _SWITCHES:
            first, last = args[0], args[-1]
            decider = first - last if node.op in ("max", "min") else first
            above, below = {
                "abs": (first, -first),
                "relu": (first, ZERO),
                "sign": (ONE, MINUS_ONE),
                "max": (first, last),
                "min": (last, first),
            }[node.op]
            if keeps(node, decider, NOT_NEGATIVE):
                return above
            if keeps(node, decider, NOT_POSITIVE):
                return below
        if node.op == "abs" and args[0].op == "power":
            return apply("abs", *args[0].args) ** args[0].number
        if node.op == "power" and node.number == Fraction(1, 2) and args[0].op == "power":
            return apply("abs", *args[0].args) if args[0].number == 2 else rebuild(node, args)
        return rebuild(node, args)

    return fold([root], visit)[0]
