"""No verdict on a random formula may be contradicted by mpmath."""

import random
from collections import Counter

import mpmath
import numpy as np

from descent_lab.analysis.convexity.verdict import decide
from descent_lab.errors import InvalidInput
from descent_lab.formula.formula import formula_from
from tests.random_formulas import DIGITS, RandomFormula, case_count, random_formula


def near_convex(seed):
    """Plain random formulas are seldom convex, so bend two in three of them towards it."""
    case, rng = random_formula(seed), random.Random(seed)
    tree = case.tree
    if seed % 3 == 1:
        for axis in range(case.dimension):
            bowl = ("power", ("variable", axis), "2")
            tree = ("add", tree, ("mul", ("number", rng.choice(["1/2", "2", "10"])), bowl))
    elif seed % 3 == 2:
        x = ("variable", 0)
        outer = [
            ("abs", tree),
            ("exp", tree),
            ("max", tree, x),
            ("mul", ("number", "-1"), ("log", tree)),
        ]
        tree = rng.choice([*outer, ("div", ("power", x, "2"), tree), ("mul", ("abs", x), tree)])
    return RandomFormula(tree, case.window)


def excess(case, a, b, share):
    """f(m) - chord, and the size of the values; zero where one is missing."""
    with mpmath.workdps(DIGITS):
        share = mpmath.mpf(share)
        middle = [share * p + (1 - share) * q for p, q in zip(a, b, strict=True)]
        values = [case.value(point) for point in (a, b, middle)]
        if None in values:
            return 0, 0
        return values[2] - share * values[0] - (1 - share) * values[1], sum(map(abs, values))


def assert_no_chord_refutes(case, formula, side, bend=0.0):
    """Floats rank thousands of chords of all lengths, and mpmath judges the worst.

    With `bend`, the claim is about f - bend·|x|²/2.
    """
    rng, (low, high) = np.random.default_rng(1), np.array(case.window, float).T
    a, b = rng.uniform(1.1 * low - 0.1 * high, 1.1 * high - 0.1 * low, (2, 4000, len(low)))
    a, b = a.clip(low, high), (a + (b - a) * 10 ** -rng.choice([0.0, 0, 1, 2, 4], (4000, 1)))
    b = b.clip(low, high)
    bowl = bend * ((a - b) ** 2).sum(axis=1) / 8
    gaps = formula.values((a + b) / 2) - (formula.values(a) + formula.values(b)) / 2 + bowl
    for row in np.argsort(-np.nan_to_num(side * gaps, nan=-np.inf))[:5]:
        gap, size = excess(case, a[row].tolist(), b[row].tolist(), 0.5)
        slack = 1e-40 * (1 + size) + 1e-12 * abs(bowl[row])
        assert not size or side * (gap + bowl[row]) <= slack, (case.text, case.window, bend)


def test_random_formulas():
    verdicts, unjudged = Counter(), []
    for seed in range(case_count(60)):
        case = near_convex(seed)
        try:
            formula, window = formula_from(case.text), np.array(case.window, float)
        except InvalidInput:  # it holds a constant too large for a float
            unjudged.append(seed)
            continue
        with np.errstate(all="ignore"):
            found = decide(formula, window)
            claims = [(1, 0)] * (found["verdict"] == "convex") + [(-1, 0)] * bool(found["concave"])
            claims += [(1, found["curvature"]["lower"]), (-1, found["curvature"]["upper"])]
            for side, bend in claims:
                if np.isfinite(bend):
                    assert_no_chord_refutes(case, formula, side, bend)
        if witness := found["witness"]:
            a, b = witness["a"], witness["b"]
            assert ((window[:, 0] <= [a, b]) & (window[:, 1] >= [a, b])).all()
            gap, size = excess(case, a.tolist(), b.tolist(), witness["lambda"])
            assert gap > 0 or not size, case
            if not size:  # mpmath is not asked for numbers such as exp(-1e35)
                unjudged.append(seed)
        verdicts[found["verdict"]] += 1
    print(dict(verdicts), "unjudged:", unjudged)
    assert len(unjudged) <= verdicts.total() / 500
    assert min(verdicts["convex"], verdicts["not_convex"]) > verdicts["undecided"]
