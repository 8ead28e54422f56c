import random

import numpy as np
import pytest

from descent_lab.errors import InvalidInput
from descent_lab.formula.formula import formula_from
from descent_lab.formula.graph import variable
from descent_lab.formula.tracing.writing import formula_text
from tests.fuzzing.texts import typed_formula
from tests.random_formulas import case_count


@pytest.mark.parametrize(
    "text", ["x - (y - 1)", "(-x)^2 - x^2", "x/(2*y)", "(x^2)^y", "1/3*x + 0.1", "x*(-2)", "2^(-x)"]
)
def test_brackets_stand_only_where_they_are_needed(text):
    whole = f"f(x, y) = {text}"
    assert formula_text(formula_from(whole).graph, "xy") == whole


def test_written_formulas_read_back_with_the_same_values():
    points, compared = np.random.default_rng(0).uniform(-2, 2, (6, 2)), 0
    for seed in range(case_count(150)):
        try:
            first = formula_from(f"f(x, y) = {typed_formula(random.Random(seed), ['x', 'y'])}")
        except InvalidInput:
            continue
        again = formula_from(formula_text(first.graph, "xy"))
        np.testing.assert_allclose(again.values(points), first.values(points), 1e-12, err_msg=seed)
        compared += 1
    assert compared > 100


def test_shared_parts_that_would_double_without_end_give_no_text():
    graph = variable(0)
    for _ in range(500):
        graph = graph * (1 - graph)
    assert formula_text(graph, "x") is None
