import numpy as np
import pytest

from descent_lab.analysis.pictures.framing import frame
from descent_lab.formula.formula import formula_from
from descent_lab.schema.model_spec import ModelSpec


@pytest.mark.parametrize(
    ("text", "points", "widest"),
    [
        ("x^4 + 7x^3 + 5x^2 - 17x + 3", [[-4.49], [0.67]], 15),
        ("(x - 1000)^2", [[1000]], 20),
        ("x^2 - 2000x", [[1000]], 20),
        ("exp(-(x - 1000)^2)", [[999], [1001]], 20),
        ("x log(x)", [[0.01], [0.37]], 5),
        ("sin(x)", [[-4.8], [4.8]], 50),
        ("sin(1000x)", [[-0.002], [0.002]], 0.05),
        ("-exp(-(x/1e-6)^2)", [[-1e-6], [1e-6]], 2e-5),
        ("x^3(1 - x)^6", [[0], [1 / 3], [1]], 3),
        ("x^(2/3)(6 - x)^(1/3)", [[0], [4], [6]], 15),
        ("3x^4 - 40x^3 + 5", [[0], [10]], 25),
        ("(x^2 - 2)^3 + 6(x^2 - 2)^4", [[-1.42], [1.42]], 6),
        ("x^4/4 - 22x^3/3 + 70x^2 - 200x", [[2], [10]], 20),
        ("x^4 - 2x^2 + |x - 7|/10", [[-1], [7]], 20),
        ("(x^3 + 6x^2 - x - 30)/(x - 2)", [[-4], [2]], 25),
        ("x^x", [[0.37]], 5),
        ("x^2 + 2y^4", [[1, 1], [-1, -1]], 20),
        ("-cos(x)cos(y)exp(-(x - pi)^2 - (y - pi)^2)", [[3.14, 3.14]], 20),
        ("|x - 70|", [[70]], 20),
        ("sin(x)^2 + cos(x)^2", [[-1], [1]], 20),
        ("(x - 1000)^2 + (y + 50)^2", [[1000, -50]], 20),
        ("(x^2 + y - 11)^2 + (x + y^2 - 7)^2", [[3, 2], [-3.8, -3.3], [-2.8, 3.2]], 20),
        ("x^2 + y^2 + (z - 9)^2", [[0, 0, 9]], 20),
    ],
)
def test_the_window_holds_the_interesting_points_closely(text, points, widest):
    with np.errstate(all="ignore"):
        low, high = frame(formula_from(text)).T
    assert ((low < points) & (points < high)).all()
    assert (high - low <= widest).all()


@pytest.mark.parametrize(("text", "edge"), [("log(x)", 0), ("sqrt(x - 50)", 50)])
def test_the_window_starts_where_the_function_does(text, edge):
    with np.errstate(all="ignore"):
        assert frame(formula_from(text))[0, 0] == edge


def test_a_model_is_framed_around_its_optimum_and_the_origin():
    line = ModelSpec(model="least_squares", features=[[0], [1]], labels=[300, 260])
    low, high = frame(line.objective()).T
    assert (low < [0, -40]).all() and (high > [300, 0]).all()
    assert (high - low < [1500, 1500]).all()


def test_a_weight_whose_optimum_is_zero_still_gets_room():
    line = ModelSpec(model="least_squares", features=[[-1000], [1000]], labels=[-2, 2])
    assert frame(line.objective()) == pytest.approx(np.array([[-2, 2], [-0.002, 0.004]]))


def test_an_axis_without_landmarks_does_not_dwarf_the_others():
    across, up, _ = frame(formula_from("x^2 + 2y^2 + z^4 - x z"))
    assert up[0] < 0 < up[1] <= 2 * across[1]
