import pytest

from descent_lab.lessons.errors import LessonError
from descent_lab.lessons.expressions import evaluate, holds

FACTS = {"run": {"values": [4, 2, 1], "open": None, "wells": [{"global": True}, {"global": False}]}}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("run.values[-1] + 2 * 3 ** 2 / 4", 5.5),
        ("run.values[::-1]", [1, 2, 4]),
        ("run.wells.global", [True, False]),
        ("count(run.wells.global, true)", 1),
        ("1 < run.values[1] < 2", False),
        ("falling(run.values) and not falling([2, 2])", True),
        ("near(run.values, [4, 2, 1.01], 0.1) and\n not near(1, 1.01)", True),
        ("run.open == null or false", True),
    ],
)
def test_values(text, value):
    assert evaluate(text, FACTS) == value


@pytest.mark.parametrize(
    "text",
    [
        *("open('x')", "run.__class__", "'a'.upper()", "[x for x in run]", "lambda: 1"),
        *("9 ** 9 ** 9", "[0] * 10", "1 / 0", "1 +", "", "2 ^ 3", "near(run.open, 0)"),
    ],
)
def test_anything_else_is_a_mistake(text):
    with pytest.raises(LessonError):
        evaluate(text, FACTS)


@pytest.mark.parametrize("claim", ["run.open", "not run.open", "run.values", "true and 1"])
def test_only_true_and_false_are_verdicts(claim):
    with pytest.raises(LessonError, match="true or false"):
        holds(claim, FACTS)
