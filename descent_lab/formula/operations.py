"""One row for each operation of the graph. A row that is `typed` is a function of the language."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from descent_lab.formula import interval_rules as rules
from descent_lab.formula.codegen.lanes import Lanes
from descent_lab.formula.graph import MINUS_ONE, ONE, ZERO, Node, apply, constant
from descent_lab.formula.intervals import Flags, Interval

HALF = Fraction(1, 2)
Need = tuple[Node, Literal["positive", "not negative", "not zero"]]


@dataclass(frozen=True)
class Operation:
    """The rules of one operation.

    `value` builds machine code from its arguments' `Lanes`.
    `partials` takes the node `y` and its arguments, and gives ∂y/∂argument for each.
    `interval` encloses its values on its arguments' intervals, wherever it has one.
    `defined` says for which of those intervals it has a value throughout; by default, all.
    `needs` says the same in symbols: called as `partials` is, it gives an expression and its sign.
    `symbolic` takes the SymPy module and the arguments; by default, its function of the name.
    `power` gets its exponent as a last argument of `value`, `interval`, `defined` and `symbolic`.
    `curvature` holds wherever the operation is defined, in all its arguments together.
    `parity` is 1 if negating all its arguments leaves it as it is, and -1 if that negates it.
    `periodic` says that it repeats after 2π.
    `kink` gives an expression that is zero wherever the operation has a corner or a jump.
    `jumps` says that it is a jump.
    `chooses` says that it passes one value on and drops the other.
    `cusp` is called as `partials` is, and does the same for any other place that is not smooth.
    """

    value: Callable[..., Lanes]
    partials: Callable[..., tuple[Node, ...]]
    interval: Callable[..., Interval]
    defined: Callable[..., Flags | bool] | None = None
    needs: Callable[..., Need | None] | None = None
    symbolic: Callable[..., Any] | None = None
    curvature: Literal["affine", "convex", "concave"] | None = None
    parity: Literal[1, -1] | None = None
    periodic: bool = False
    kink: Callable[..., Node] | None = None
    cusp: Callable[..., Node | None] | None = None
    jumps: bool = False
    chooses: bool = False
    arity: int = 1
    typed: bool = True

    def __post_init__(self) -> None:
        if bool(self.defined) != bool(self.needs):
            raise TypeError("The proofs need a domain both as `defined` and as `needs`.")


def _library(name: str) -> Callable[[Lanes], Lanes]:
    return lambda x: x.call(name)


def _power_partial(y: Node, x: Node) -> tuple[Node]:
    exponent = y.number
    if exponent < 1:
        return (constant(exponent) / x ** (1 - exponent),)
    return (constant(exponent) * x ** (exponent - 1),)


def _symbolic_power(sp: Any, x: Any, exponent: Fraction) -> Any:
    rational = sp.Rational(exponent.numerator, exponent.denominator)
    if exponent.denominator == 1 or exponent.denominator % 2 == 0:
        return x**rational
    return sp.sign(x) ** (exponent.numerator % 2) * sp.Abs(x) ** rational


def _share_of_larger(a: Node, b: Node) -> Node:
    """1 where a > b, 0 where a < b, and a half at a tie, as in PyTorch."""
    return (1 + apply("sign", a - b)) / 2


def _larger(a: Lanes, b: Lanes) -> Lanes:
    return ((a > b) | a.is_nan()).choose(a, b)


OPERATIONS: dict[str, Operation] = {
    "add": Operation(
        value=lambda a, b: a + b,
        partials=lambda y, a, b: (ONE, ONE),
        interval=lambda a, b: a + b,
        symbolic=lambda sp, a, b: a + b,
        curvature="affine",
        arity=2,
        typed=False,
        parity=-1,
    ),
    "sub": Operation(
        value=lambda a, b: a - b,
        partials=lambda y, a, b: (ONE, MINUS_ONE),
        interval=lambda a, b: a - b,
        symbolic=lambda sp, a, b: a - b,
        curvature="affine",
        arity=2,
        typed=False,
        parity=-1,
    ),
    "neg": Operation(
        value=lambda x: -x,
        partials=lambda y, x: (MINUS_ONE,),
        interval=lambda x: -x,
        symbolic=lambda sp, x: -x,
        curvature="affine",
        typed=False,
        parity=-1,
    ),
    "mul": Operation(
        value=lambda a, b: a * b,
        partials=lambda y, a, b: (b, a),
        interval=lambda a, b: a * b,
        symbolic=lambda sp, a, b: a * b,
        arity=2,
        typed=False,
    ),
    # A product that is 0 wherever b is, whatever a is. See `derivatives.gradient`.
    "gate": Operation(
        value=lambda a, b: b.equals(0).choose(0, a * b),
        partials=lambda y, a, b: (b, a),
        interval=lambda a, b: a * b,
        symbolic=lambda sp, a, b: a * b,
        arity=2,
        typed=False,
    ),
    "div": Operation(
        value=lambda a, b: (a / b).undefined_where(b.equals(0)),
        partials=lambda y, a, b: (1 / b, -(y / b)),
        interval=lambda a, b: a / b,
        defined=lambda a, b: (b.low > 0) | (b.high < 0),
        needs=lambda y, a, b: (b, "not zero"),
        symbolic=lambda sp, a, b: a / b,
        arity=2,
        typed=False,
    ),
    # A fixed rational exponent. An odd denominator takes the real root of a negative base.
    "power": Operation(
        value=lambda x, exponent: x.power(exponent),
        partials=_power_partial,
        interval=rules.power,
        defined=lambda x, exponent: exponent.denominator % 2 == 1 or x.low >= 0,
        needs=lambda y, x: None if y.number.denominator % 2 else (x, "not negative"),
        cusp=lambda y, x: x if y.number.denominator > 1 else None,
        symbolic=_symbolic_power,
        typed=False,
    ),
    # Any other exponent. A negative base needs a whole exponent, and a zero base no negative one.
    "pow": Operation(
        value=lambda a, b: a.call("pow", b).undefined_where(
            a.is_nan() | b.is_nan() | (a.equals(0) & (b < 0))
        ),
        partials=lambda y, a, b: (b * apply("pow", a, b - 1), y * apply("log", a)),
        interval=rules.general_power,
        defined=rules.general_power_defined,
        needs=lambda y, a, b: (a, "not negative"),
        cusp=lambda y, a, b: a,
        symbolic=lambda sp, a, b: a**b,
        arity=2,
        typed=False,
    ),
    "exp": Operation(
        value=_library("exp"),
        partials=lambda y, x: (y,),
        interval=rules.exp,
        curvature="convex",
    ),
    "log": Operation(
        value=lambda x: x.call("log").undefined_where(x.equals(0)),
        partials=lambda y, x: (1 / x,),
        interval=rules.log,
        defined=lambda x: x.low > 0,
        needs=lambda y, x: (x, "positive"),
        curvature="concave",
    ),
    "sin": Operation(
        value=_library("sin"),
        partials=lambda y, x: (apply("cos", x),),
        interval=rules.sin,
        parity=-1,
        periodic=True,
    ),
    "cos": Operation(
        value=_library("cos"),
        partials=lambda y, x: (-apply("sin", x),),
        interval=rules.cos,
        parity=1,
        periodic=True,
    ),
    "tan": Operation(
        value=_library("tan"),
        partials=lambda y, x: (1 + y**2,),
        interval=rules.tan,
        defined=lambda x: ~rules.cos(x).holds_zero,
        needs=lambda y, x: (apply("cos", x), "not zero"),
        parity=-1,
        periodic=True,
    ),
    "asin": Operation(
        value=_library("asin"),
        partials=lambda y, x: (1 / (1 - x**2) ** HALF,),
        interval=rules.asin,
        defined=lambda x: x.magnitude <= 1,
        needs=lambda y, x: (1 - x**2, "not negative"),
        cusp=lambda y, x: 1 - x**2,
        parity=-1,
    ),
    "acos": Operation(
        value=_library("acos"),
        partials=lambda y, x: (-1 / (1 - x**2) ** HALF,),
        interval=rules.acos,
        defined=lambda x: x.magnitude <= 1,
        needs=lambda y, x: (1 - x**2, "not negative"),
        cusp=lambda y, x: 1 - x**2,
    ),
    "atan": Operation(
        value=_library("atan"),
        partials=lambda y, x: (1 / (1 + x**2),),
        interval=rules.atan,
        parity=-1,
    ),
    "sinh": Operation(
        value=_library("sinh"),
        partials=lambda y, x: (apply("cosh", x),),
        interval=rules.sinh,
        parity=-1,
    ),
    "cosh": Operation(
        value=_library("cosh"),
        partials=lambda y, x: (apply("sinh", x),),
        interval=rules.cosh,
        curvature="convex",
        parity=1,
    ),
    "tanh": Operation(
        value=_library("tanh"),
        # Equal to 1 - y², which would round to zero beyond |x| = 19.
        partials=lambda y, x: (4 * (apply("sigmoid", 2 * x) * apply("sigmoid", -(2 * x))),),
        interval=rules.tanh,
        parity=-1,
    ),
    "asinh": Operation(
        value=_library("asinh"),
        partials=lambda y, x: (1 / apply("cosh", y),),
        interval=rules.rising(np.arcsinh),
        parity=-1,
    ),
    "sigmoid": Operation(
        value=_library("sigmoid"),
        partials=lambda y, x: (y * apply("sigmoid", -x),),
        interval=rules.sigmoid,
        symbolic=lambda sp, x: 1 / (1 + sp.exp(-x)),
    ),
    "softplus": Operation(
        value=_library("softplus"),
        partials=lambda y, x: (apply("sigmoid", x),),
        interval=rules.softplus,
        symbolic=lambda sp, x: sp.log(1 + sp.exp(x)),
        curvature="convex",
    ),
    "logaddexp": Operation(
        value=lambda a, b: _larger(a, b) + (-abs(a - b)).call("softplus"),
        partials=lambda y, a, b: (apply("sigmoid", a - b), apply("sigmoid", -(a - b))),
        interval=rules.logaddexp,
        symbolic=lambda sp, a, b: sp.log(sp.exp(a) + sp.exp(b)),
        curvature="convex",
        arity=2,
    ),
    "abs": Operation(
        value=abs,
        partials=lambda y, x: (apply("sign", x),),
        interval=abs,
        symbolic=lambda sp, x: sp.Abs(x),
        curvature="convex",
        kink=lambda x: x,
        parity=1,
    ),
    "relu": Operation(
        value=lambda x: (x < 0).choose(0, x),
        partials=lambda y, x: (apply("relu", apply("sign", x)),),
        interval=rules.relu,
        symbolic=lambda sp, x: sp.Max(x, 0),
        curvature="convex",
        kink=lambda x: x,
        chooses=True,
    ),
    "max": Operation(
        value=_larger,
        partials=lambda y, a, b: (_share_of_larger(a, b), 1 - _share_of_larger(a, b)),
        interval=rules.larger,
        symbolic=lambda sp, a, b: sp.Max(a, b),
        curvature="convex",
        kink=lambda a, b: a - b,
        chooses=True,
        arity=2,
    ),
    "min": Operation(
        value=lambda a, b: ((a < b) | a.is_nan()).choose(a, b),
        partials=lambda y, a, b: (1 - _share_of_larger(a, b), _share_of_larger(a, b)),
        interval=rules.smaller,
        symbolic=lambda sp, a, b: sp.Min(a, b),
        curvature="concave",
        kink=lambda a, b: a - b,
        chooses=True,
        arity=2,
    ),
    "sign": Operation(
        value=lambda x: (x > 0).choose(1, (x < 0).choose(-1, x)),
        partials=lambda y, x: (ZERO,),
        interval=rules.sign,
        kink=lambda x: x,
        jumps=True,
        parity=-1,
    ),
}


def operands(node: Node, args: list[Any]) -> list[Any]:
    """What a rule of `node`'s row takes, given the results for its arguments."""
    return [*args, node.number] if node.op == "power" else args
