"""The prover alone, on near misses of its rules.

`decide` looks for a failing chord first, which would hide most wrong proofs.
"""

import random
from contextlib import suppress

import numpy as np

from descent_lab.analysis.convexity.preparation import obstacle, simplified
from descent_lab.analysis.convexity.regions import Budget, Exhausted, Region
from descent_lab.analysis.convexity.rules import Prover
from descent_lab.analysis.convexity.signs import Signs
from descent_lab.analysis.convexity.witness import Search, rough_places
from descent_lab.formula.formula import formula_from
from tests.random_formulas import case_count

POWERS = ["2", "2", "3", "4", "1/2", "1/3", "2/3", "3/2", "4/3", "-1", "-2", "-1/2", "1/4", "pi"]
LEAVES = ["x", "x", "y", "y", "-x", "x + y", "x - y", "x - 1", "1 - y", "x + 3", "2", "1 - x^2"]
SHAPES = [
    "{a}^({p})",
    "{a}^({p}) * {b}^({q})",
    "({a} * {b})^({p})",
    "{a}^({p}) / {b}",
    "({a}^({p}) + {b}^({p}))^({q})",
    "({a}^({p}) + {b}^({p}))^(1/({p}))",
    "sqrt({a}^2 + {c} * {a} * {b} + {b}^2)",
    "log({a} * {b})",
    "log({a}^({p}) + {c} * exp({b}))",
    "{a} * log({a} / {b})",
    "abs({a}) + {c} * abs({b})",
    "abs({a}) * {b}",
    "max({a}, {b}) + {c} * {a}",
    "min({a}, {b}) * {a}",
    "relu({a})^2 + {c} * relu({b})^2",
    "{a}^2 + {c} * {b}",
    "{c} * pi * {a}",
    "{f}({a})",
    "{f}({a}) + {c} * {a}^2",
    "{a}^{b}",
]
FUNCTIONS = ["exp", "log", "abs", "cosh", "softplus", "sin", "cos", "atan", "sign", "asin", "relu"]


def expression(rng, depth):
    if not depth:
        return f"({rng.choice(LEAVES)})"
    a, b = (expression(rng, rng.randrange(depth)) for _ in "ab")
    p, q = rng.choices(POWERS, k=2)
    c, f = rng.choice(["(-2)", "(-1)", "(-1/2)", "(1/2)", "1", "2", "3"]), rng.choice(FUNCTIONS)
    return f"({rng.choice(SHAPES).format(a=a, b=b, c=c, f=f, p=p, q=q)})"


def proved_sides(formula, window):
    signs, sides = Signs(Region(window, Budget(2e8))), []
    with suppress(Exhausted):
        if not obstacle(formula.graph, signs):
            graph, prover = simplified(formula.graph, signs), Prover(signs, formula.variables)
            sides += (side for side in (1, -1) if prover.prove(graph, side))
    return sides


def test_no_proof_has_a_failing_chord():
    proofs, count = 0, case_count(120)
    for seed in range(count):
        rng = random.Random(seed)
        text = f"f(x, y) = {expression(rng, rng.choice([1, 2, 2]))}"
        window = np.array(rng.choices([[-2, 2], [0, 1], [0.5, 3], [-3, -1], [-1, 0]], k=2), float)
        formula = formula_from(text)
        with np.errstate(all="ignore"):
            for side in proved_sides(formula, window):
                proofs += 1
                search = Search(formula, window, side)
                assert search.across() is None, (text, window, side)
                assert search.around(rough_places(formula.graph, window)) is None, (text, window)
    print(proofs, "proofs")
    assert proofs > count / 5
