from math import e, log, pi, sqrt

import numpy as np
import pytest

from descent_lab.analysis.exact.closed_forms import closed_forms
from descent_lab.formula.formula import formula_from


def forms_of(text, *points):
    return closed_forms(formula_from(text), [np.array(point, dtype=float) for point in points])


@pytest.mark.parametrize(
    ("text", "point", "expected"),
    [
        ("x^4 - 4x^3 + 8x + 1", [1 + sqrt(3)], ["1 + √3"]),
        ("x^3/3 - x^2/2 - x", [(1 - sqrt(5)) / 2], ["(1 - √5)/2"]),
        ("x log x", [1 / e], ["1/e"]),
        ("x^x", [1 / e], ["1/e"]),
        ("x^2 log x", [e**-0.5], ["1/√e"]),
        ("sin x + cos x", [-3 * pi / 4], ["-3π/4"]),
        ("sin(x - 1)", [1 + pi / 2], ["(2 + π)/2"]),
        ("sin(1/x)", [2 / (3 * pi)], ["2/(3π)"]),
        ("e^x - 2x", [log(2)], ["log(2)"]),
        ("x^4/4 - 2x", [2 ** (1 / 3)], ["∛2"]),
        ("(x^2+y-11)^2 + (x+y^2-7)^2", [3, 2], ["3", "2"]),
        ("|x^2 - 2|", [-sqrt(2)], ["-√2"]),
        ("sqrt((x-1)^2 + y^2)", [1, 0], ["1", "0"]),
        ("|x - y| + (x - 1/3)^2 + y^2", [1 / 6, 1 / 6], ["1/6", "1/6"]),
    ],
)
def test_a_form_is_found(text, point, expected):
    assert forms_of(text, point) == [expected]


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("(x - 0.3333333333333333)^2", [1 / 3]),
        ("(x - 3.141592653589793)^2", [pi]),
        ("(x - 1)^2 + 1e-20x", [1]),
        ("x^2 + 1e-30 sin(x)", [-5e-31 * (1 + 1e-9)]),
        ("|x - 1.4142135623730951|", [sqrt(2)]),
        ("|x - y| + (x - 0.3333333333333333)^2 + y^2", [1 / 6, 1 / 6]),
        ("x^2/2 - sin x", [0.7390851332151607]),
        ("sin(x)/x", [0]),
    ],
)
def test_a_near_miss_gets_none(text, point):
    assert forms_of(text, point) == [None]


def test_a_neighbour_does_not_take_the_form():
    forms = forms_of("(x - 1)^2 (x - 1 - 2e-13)^2", [1], [1 + 1e-13], [1 + 2e-13])
    assert forms[1:] == [None, None]


def test_hundreds_of_points():
    turns = range(-299, 300, 2)
    forms = forms_of("sin x", *([turn * pi / 2] for turn in turns))
    assert forms[0] == ["-299π/2"]
    assert None not in forms
