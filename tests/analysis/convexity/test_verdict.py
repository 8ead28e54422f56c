import math

import numpy as np
import pytest

from descent_lab.analysis.convexity.verdict import decide
from descent_lab.formula.formula import formula_from
from descent_lab.problem import Problem


def study(text, sides):
    formula = formula_from(text)
    with np.errstate(all="ignore"):
        return decide(
            Problem.of(formula), np.broadcast_to(np.array(sides, float), (formula.dimension, 2))
        )


def over(template, count, joint=" + "):
    return joint.join(template.format(i=i, next=i + 1) for i in range(1, count + 1))


@pytest.mark.parametrize(
    ("text", "sides", "words"),
    [
        ("3x - pi y", [-1, 1], "linear"),
        ("x^4 - 4x^3 + 6x^2", [-3, 3], "second derivative"),
        ("exp(x) - x^2/2 - x^3/6", [-2, 2], "second derivative"),
        ("sqrt(1 + x^2)", [-1e6, 1e6], "second derivative"),
        ("x log(x)", [0, 1], "wherever it has a value"),
        ("-log(x - 0.3)", [0.3, 1], "wherever it has a value"),
        ("|x| + 2|y|", [-1, 1], "adds up positive multiples of |x| and |y|"),
        ("x^2 + 2x y + y^2", [-2, 2], "Hessian"),
        ("x log(x/y)", [0.1, 5], "Hessian"),
        ("x^2 y^2 + x^4 + x^2 - 2x + 5 + y^2", [-2, 2], "Hessian"),
        ("relu(x)^2 - relu(x - 1)^2", [-3, 3], "kink"),
        (over("5x{i}^2 + sin(x{i} + x{next}) + x{next}^2", 49) + " + 3x50^2", [-3, 3], "Hessian"),
        ("max(x + x^3, x)", [-2, 0], "linear"),
        ("|(x + y)^3|", [-2, 2], "to the power 3"),
        (f"max({over('x{i}', 50, ', ')})", [-1, 1], "maximum"),
        ("sqrt(x^2 + x y + y^2)", [-2, 2], "norm"),
        ("(x - y) atan(x - y)", [-2, 2], "g(t) = t·atan(t)"),
        ("|x^2 - x| + x^2", [-2, 2], "kink"),
        ("min(|x|, 1)(|x| - min(|x|, 1)/2)", [-3, 3], "convex"),
        (f"log({over('exp(x{i})', 50)})", [-2, 2], "log-sum-exp"),
        (f"sqrt({over('x{i}^2', 50)})", [-2, 2], "norm"),
        (over("x{i}^2 - 2x{i} x{next} + x{next}^2", 49), [-2, 2], "Hessian"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_proofs(text, sides, words):
    found = study(text, sides)
    assert (found["verdict"], found["witness"]) == ("convex", None)
    assert words in found["reason"]


@pytest.mark.parametrize(
    ("text", "sides", "f"),
    [
        ("1/x^2", [-1, 1], lambda x: x**-2),
        ("x^2 + 1e-20/(x - 0.3)^2", [-1, 1], lambda x: x**2 + 1e-20 / (x - 0.3) ** 2),
        ("x^2 - |x - 0.3|/1e5", [-3, 3], lambda x: x**2 - abs(x - 0.3) / 1e5),
        ("x^4 - x^2/1e8", [-2, 3], lambda x: x**4 - x**2 / 1e8),
        ("x^3", [-1e-4, 5], lambda x: x**3),
        ("sign(x)", [0, 1], lambda x: float(x > 0)),
        ("-1e-40x^2", [-1, 1], lambda x: -1e-40 * x**2),
        ("x^2 + 2.000001x y + y^2", [-1, 1], lambda x, y: x**2 + 2.000001 * x * y + y**2),
        (
            "x^2 + y^2 - exp(-1e5((x - 0.4)^2 + (y + 0.7)^2))/1000",
            [-3, 3],
            lambda x, y: x**2 + y**2 - math.exp(-1e5 * ((x - 0.4) ** 2 + (y + 0.7) ** 2)) / 1000,
        ),
        (
            f"{over('x{i}^2', 50)} + 2.1x7 x31",
            [-1, 1],
            lambda *x: sum(v**2 for v in x) + 2.1 * x[6] * x[30],
        ),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_witnesses_fail_in_plain_floats(text, sides, f):
    found = study(text, sides)
    assert found["verdict"] == "not_convex"
    a, b, share = (found["witness"][key] for key in ("a", "b", "lambda"))
    assert sides[0] <= min(*a, *b) and max(*a, *b) <= sides[1]
    assert f(*(share * a + (1 - share) * b)) > share * f(*a) + (1 - share) * f(*b)


def test_a_valley_in_fifty_variables_is_refuted():
    assert study(over("100(x{next} - x{i}^2)^2", 49), [-2, 2])["verdict"] == "not_convex"


def test_a_witness_is_wide():
    witness = study("x^4 - 4x^3 + 8x + 1", [-2, 4])["witness"]
    assert witness["b"][0] - witness["a"][0] > 3
    assert witness["function_value"] - witness["chord_value"] > 7


@pytest.mark.parametrize(
    "text",
    [
        "-log(x)",
        "x^pi",
        "1/x - log(x)",
        "-log(3x - 1)",
        "-sqrt(1 - x^2 - y^2)",
        "-log(x) - log(y) - log(1 - x - y)",
        "x log(x) + (1 - x)log(1 - x)",
        "1/sqrt(2 - exp(x) - y^2)",
    ],
)
def test_convexity_is_judged_where_f_has_a_value(text):
    found = study(text, [-2, 5])
    assert (found["verdict"], found["everywhere"]) == ("convex", True)
    assert "wherever it has a value" in found["reason"]


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        ("x^3/x", [-1, 1]),
        ("x^2 + 0sqrt(x^2 - 0.25)", [-1, 1]),
        ("(x^2 - 4)^2/(x - 2)^2", [0, 5]),
    ],
)
def test_a_gap_between_two_points_with_values_is_not_convex(text, sides):
    found = study(text, sides)
    ends = np.stack([found["witness"][key] for key in ("a", "b", "point")])
    assert found["verdict"] == "not_convex" and "no such gap" in found["reason"]
    assert np.isnan(formula_from(text).values(ends)).tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        ("(x^2 + y^2)^2/(x^2 + y^2)", [[0, 1], [-1, 1.3]]),
        ("-x^2 + sqrt(-y^2)", [-1, 1]),
        ("-log(x)", [-3, -1]),
        ("x^x", [-1.5, 2]),
    ],
)
def test_an_empty_or_broken_domain_proves_nothing(text, sides):
    assert study(text, sides)["verdict"] != "convex"


@pytest.mark.parametrize(
    ("text", "sides", "everywhere"),
    [
        ("x^4", [-1, 1], True),
        ("x^6 - x^4 + 2x^2", [-1, 1], True),
        ("x^4 + y^4 + x^2 y^2", [-1, 1], True),
        ("log(exp(x + 3y) + exp(x - 3y) + exp(-x))", [-1, 1], True),
        ("x^3", [1, 2], False),
        ("x^2 - x^3/1000000", [-1, 1], False),
        ("cos(x)", [3.1415, 3.1416], False),
        ("1/x", [1, 2], False),
        ("x^2 - 5exp(-(x - 50)^2)", [-3, 3], False),
        ("x^2 - |x - 40|/10", [-3, 3], False),
    ],
)
def test_convex_here_is_not_always_convex_everywhere(text, sides, everywhere):
    found = study(text, sides)
    assert (found["verdict"], found["everywhere"]) == ("convex", everywhere)
    if not everywhere:
        a, b, share = (found["witness_outside"][key] for key in ("a", "b", "lambda"))
        values = formula_from(text).values(np.stack([a, b, share * a + (1 - share) * b]))
        assert values[2] > share * values[0] + (1 - share) * values[1]


@pytest.mark.parametrize(("least", "everywhere"), [(0.1, True), (0, True), (-1, False)])
def test_chords_stay_within_the_bounds(least, everywhere):
    window, bounds = np.array([[-2, 2], [0.1, 3]]), np.array([[-np.inf, np.inf], [least, np.inf]])
    with np.errstate(all="ignore"):
        found = decide(Problem.of(formula_from("x^2/y"), bounds), window)
    assert (found["verdict"], found["everywhere"]) == ("convex", everywhere)
    if chord := found["witness_outside"]:
        assert min(chord["a"][1], chord["b"][1]) >= least


def test_a_dent_below_rounding_is_undecided():
    found = study("x^2 - |x - 0.3|/1e30", [-1, 1])
    assert found["verdict"] == "undecided"
    assert "chords" in found["reason"]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("x^2 + y^2", (True, True, False)),
        ("x^2 + 2y^4", (True, None, False)),
        ("1/((x + 2.1)(y + 2.1))", (True, None, False)),
        ("x^2 + |x|", (True, True, False)),
        ("(x + y)^2", (None, None, False)),
        ("|x|", (None, None, False)),
        ("2x", (False, False, True)),
        ("-exp(x)", (False, False, True)),
        ("x^3", (False, False, False)),
    ],
)
def test_flags(text, flags):
    found = study(text, [-2, 2])
    assert (found["strictly_convex"], found["strongly_convex"], found["concave"]) == flags


def test_curvature_bounds_and_their_rates():
    expected = {"lower": 2, "upper": 50, "safe_rate": 0.02, "stable_below": 0.04}
    assert study("x^2 + 25y^2", [-1, 1])["curvature"] == expected
    quartic = study("x^4 - 4x^3 + 8x + 1", [-2, 4])["curvature"]
    assert -12.2 < quartic["lower"] <= -12 and 96 <= quartic["upper"] < 97.5
    assert study("x^2 + |x|", [-1, 1])["curvature"]["safe_rate"] is None


def test_where_it_curves_down():
    ranges = study("log(1 + x^2)", [-3, 3])["curves_down"]["ranges"]
    assert ranges == pytest.approx(np.array([[-3, -1], [1, 3]]))
    shading = study("x^2 + y^3", [-1, 1])["curves_down"]
    assert (shading["mask"] == (shading["axes"][1] < -1e-9)[:, None]).all()
