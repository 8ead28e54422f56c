import pytest

from descent_lab.analysis.convexity.losses import convex_in_the_score
from descent_lab.models.families import FAMILIES
from descent_lab.models.losses import loss_from


@pytest.mark.parametrize("name", [name for name, row in FAMILIES.items() if row.loss])
def test_a_rows_own_reason_is_backed_by_the_prover(name):
    row = FAMILIES[name]
    proved = convex_in_the_score(loss_from(row.loss), row.labels != "numbers")
    assert proved or not row.convex_because


@pytest.mark.parametrize(
    ("text", "two_classes", "convex"),
    [
        ("|z - y|", False, True),
        ("exp(z) - y z", False, True),
        ("exp((1 - 2y) z)", True, True),
        ("y z^2", True, True),
        ("y z^2", False, False),
        ("(1 - 2y) z^2", True, False),
        ("(sigmoid(z) - y)^2", True, False),
        ("z^2 + sign(z)", False, False),
        ("z - y log(z)", True, False),
    ],
)
def test_a_loss_must_be_convex_at_every_score_for_every_label(text, two_classes, convex):
    assert convex_in_the_score(loss_from(text), two_classes) == convex
