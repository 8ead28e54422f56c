"""What a proof starts from: a function with a value inside the window, and no jumps on it."""

from fractions import Fraction

from descent_lab.analysis.convexity.signs import (
    NOT_NEGATIVE,
    NOT_POSITIVE,
    NOT_ZERO,
    POSITIVE,
    Signs,
    SignSet,
)
from descent_lab.formula.graph import Node, apply, fold, rebuild
from descent_lab.formula.operations import row_of
from descent_lab.formula.singularities import corner_of, need_of

_FEW_SWITCHES = 12
_NEEDED = {"positive": POSITIVE, "not negative": NOT_NEGATIVE, "not zero": NOT_ZERO}


def obstacle(root: Node, signs: Signs) -> Node | None:
    """The first part not proved to have a value inside the window, and no jump up to its edges.

    Without one, convexity inside the window carries over to each edge point with a value.
    """
    nodes = signs.region.budget.walk([root])
    return next((n for n in nodes if not has_value(n, signs) or may_jump(n, signs)), None)


def has_value(node: Node, signs: Signs) -> bool:
    """Whether one operation is proved to have a value, given that its arguments do."""
    need = need_of(node)
    return need is None or signs.shows(need[0], _NEEDED[need[1]])


def clear_of_zero(node: Node, signs: Signs) -> bool:
    """On the edges of the region too."""
    return signs.region.everywhere([node], lambda found: abs(found.bounds).low[:, 0] > 0)


def may_jump(node: Node, signs: Signs) -> bool:
    if node.op != "pow":
        step = corner_of(node) if row_of(node).jumps else None
        return step is not None and not clear_of_zero(step, signs)
    # 0^b jumps at b = 0, though not along a^a.
    base, exponent = node.args
    if signs.shows(base, POSITIVE):
        return not (
            base is exponent or clear_of_zero(base, signs) or clear_of_zero(exponent, signs)
        )
    return not (signs.shows(exponent, POSITIVE) and clear_of_zero(exponent, signs))


def simplified(root: Node, signs: Signs) -> Node:
    """The same function inside the window, without the kinks that it never reaches."""
    switches = [node for node in signs.region.budget.walk([root]) if row_of(node).branches]
    thorough = len(switches) <= _FEW_SWITCHES

    def keeps(node: Node, decider: Node, allowed: SignSet) -> bool:
        if thorough or row_of(node).jumps:
            return signs.shows(decider, allowed)
        return signs.evident(decider) <= allowed

    def visit(node: Node, args: list[Node]) -> Node:
        if node.op == "pow" and signs.shows(args[0], POSITIVE):
            return apply("exp", args[1] * apply("log", args[0]))
        if (branches := row_of(node).branches) and (decider := corner_of(rebuild(node, args))):
            above, below = branches(*args)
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
