"""Seeded homework, right and wrong, printed in many ways."""

import pytest

import descent_lab as dl
from tests.analysis.checking.students import MISTAKES, right_homework, wrong_homework
from tests.random_formulas import case_count

# These have a stalled hand calculation, float32 in a short form, or numbers rounded twice.
HARD = [511, 575, 1597, 1816, 2496, 2508, 2647, 2961]


@pytest.mark.parametrize("seed", sorted({*range(case_count(60)), *HARD}))
def test_a_right_run_is_never_accused(seed):
    keywords, how = right_homework(seed)
    result = dl.check(**keywords)
    assert result.agrees, (how, result.message)


@pytest.mark.parametrize("seed", range(case_count(3 * len(MISTAKES))))
def test_a_mistake_is_named_unless_the_digits_hide_it(seed):
    keywords, diagnosis, distance, how = wrong_homework(seed)
    result = dl.check(**keywords)
    if result.agrees:
        assert distance < (0.02 if "3" in how else 0.002 if "4" in how else 1e-6), how
    else:
        named = [result.diagnosis, *(one.diagnosis for one in result.explanations)]
        assert diagnosis in named, (how, result.message)
