from fractions import Fraction

import pytest

from descent_lab.formula.algebra import Algebra, exact_value, is_zero, polynomial
from descent_lab.formula.graph import ONE, ZERO, apply, constant, variable
from descent_lab.formula.sums import terms_of

x, y = variable(0), variable(1)
HALF = Fraction(1, 2)


@pytest.mark.parametrize(
    "zero",
    [
        (x + y) ** 2 - x**2 - 2 * x * y - y**2,
        apply("sin", x) ** 2 + apply("cos", x) ** 2 - 1,
        apply("exp", x + 2 * y) - apply("exp", x) * apply("exp", y) ** 2,
        apply("cosh", x) ** 2 - apply("sinh", x) ** 2 - 1,
        apply("sigmoid", x) + apply("sigmoid", -x) - 1,
        ((1 + x**2) ** HALF) ** 2 - x**2 - 1,
        ((x / y) ** HALF) ** 2 - x / y,
        apply("exp", apply("softplus", x)) - apply("exp", x) - 1,
        apply("abs", x) ** 2 - x**2,
        1 / x + 1 / y - (x + y) / (x * y),
    ],
)
def test_identities_are_zero(zero):
    assert is_zero(zero)


@pytest.mark.parametrize(
    "other",
    [(x**2) ** HALF - x, apply("abs", x) - x, ONE / ZERO, (x + y + 1) ** 10**9, x / (x - x)],
)
def test_other_expressions_have_no_exact_value(other):
    assert exact_value(other) is None


def test_functions_of_constants():
    total = apply("exp", ZERO) + constant(Fraction(9, 4)) ** HALF + apply("log", ONE)
    assert exact_value(total) == Fraction(5, 2)
    assert exact_value(constant(2) ** HALF) is None


def test_coefficients():
    assert polynomial((y - x**2) * y / 2, 2) == {(0, 2): HALF, (2, 1): -HALF}
    assert polynomial(apply("sin", x), 1) is None
    assert polynomial(1 / x, 1) is None


def test_a_polynomial_turns_back_into_a_node():
    root = (x**3 - y**3) / (x - y)
    algebra = Algebra([root])
    top, bottom = algebra.ratio(root)
    assert bottom.is_one()
    assert is_zero(algebra.node(top) - (x**2 + x * y + y**2))


def test_terms_are_collected_through_sums_and_scalings():
    assert terms_of(3 - (x**2 - 2 * (y + 1)) / 2 + x - x) == {ONE: 4, x**2: -HALF, y: 1}


def test_roots_of_numbers_beyond_the_floats_are_exact():
    assert exact_value(constant(Fraction(1, 10**330)) ** Fraction(1, 3)) == Fraction(1, 10**110)
