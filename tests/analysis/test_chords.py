import numpy as np
import pytest

from descent_lab.analysis.chords import examine_chord
from descent_lab.formula.formula import formula_from


@pytest.mark.parametrize(
    ("text", "holds"), [("relu(x) - relu(-x)", None), ("|x|", True), ("-x^2", False)]
)
def test_a_slope_made_up_at_a_kink_refutes_nothing(text, holds):
    with np.errstate(all="ignore"):
        found = examine_chord(formula_from(text), np.zeros(1), -np.ones(1), 0.5)
    assert found["tangent_holds"] is holds
