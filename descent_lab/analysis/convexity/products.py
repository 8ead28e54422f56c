"""Products of powers, such as x²/y and √(xy), taken apart."""

from dataclasses import dataclass
from fractions import Fraction

from descent_lab.analysis.convexity.signs import NOT_NEGATIVE, NOT_POSITIVE, Signs
from descent_lab.formula.graph import Node, apply, bits

_MOST_STEPS = 400
_LARGEST_EXPONENT_BITS = 64


@dataclass(frozen=True)
class Product:
    """`sign` times a constant of 0 or more, times each base to its power. No base is negative."""

    sign: int
    powers: dict[Node, Fraction]


def as_product(root: Node, signs: Signs, exponent: Fraction = Fraction(1)) -> Product | None:
    """Of `root` to the power `exponent`, which must have a value."""
    powers = _bases(root, exponent, signs)
    if powers is None:
        return None
    sign, bases = 1, dict[Node, Fraction]()
    for base, power in powers.items():
        if not power:
            continue
        if signs.shows(base, NOT_NEGATIVE):
            size = base
        elif signs.shows(base, NOT_POSITIVE):
            size, sign = -base, sign * (-1 if power.numerator % 2 else 1)
        elif power.numerator % 2 == 0:
            size = apply("abs", base)
        else:
            return None
        if signs.region.budget.variables([base]):
            bases[size] = bases.get(size, Fraction(0)) + power
    return Product(sign, {base: power for base, power in bases.items() if power})


def _bases(root: Node, exponent: Fraction, signs: Signs) -> dict[Node, Fraction] | None:
    powers: dict[Node, Fraction] = {}
    waiting = [(root, exponent)]
    for _ in range(_MOST_STEPS):
        node, power = waiting.pop()
        if bits(power) > _LARGEST_EXPONENT_BITS:
            return None
        # An even root may be shared out only among parts that are not negative.
        free = power.denominator % 2 == 1
        if node.op in ("mul", "div") and (
            free or all(signs.shows(arg, NOT_NEGATIVE) for arg in node.args)
        ):
            waiting += [
                (node.args[0], power),
                (node.args[1], power if node.op == "mul" else -power),
            ]
        elif node.op == "power":
            base = node.args[0]
            plain = free or signs.shows(base, NOT_NEGATIVE)
            waiting.append((base if plain else apply("abs", base), power * node.number))
        else:
            powers[node] = powers.get(node, Fraction(0)) + power
        if not waiting:
            return powers
    return None
