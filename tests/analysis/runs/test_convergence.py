import numpy as np
import pytest

import descent_lab as dl

SHRINKING = 2 * 0.8 ** np.arange(4)


def measure(function, start, **request):
    request = {"learning_rate": 0.1, "steps": 3} | request
    return dl.trajectory(function, start=start, convergence=True, **request).convergence


@pytest.mark.parametrize(("domain", "source"), [([[-4, 4]], "window"), (None, "lowest_found")])
def test_a_parabola_by_hand(domain, source):
    found = measure("(w - 1)^2 - 5", 3, domain=domain)
    assert (found.reference.source, found.reference.value) == (source, -5)
    assert found.gaps == pytest.approx(SHRINKING**2)
    assert found.distances == pytest.approx(SHRINKING)
    assert found.gradient_norms == pytest.approx(2 * SHRINKING)


def test_the_distance_is_to_the_nearest_of_tied_minima():
    found = measure("(x^2 - 1)^2", 1.5, steps=0, domain=[[-2, 2]])
    assert found.distances == pytest.approx([0.5])


def test_a_line_of_minima_has_gaps_but_no_distances():
    found = measure("(x + y)^2", [1, 1], domain=[[-2, 2]] * 2)
    assert found.gaps == pytest.approx(4 * 0.36 ** np.arange(4))
    assert found.distances is None


def test_a_ball_below_the_window_is_not_measured_from_it():
    found = measure("x^2", 2, steps=20, domain=[[1, 3]])
    assert (found.reference.source, found.reference.value) == ("lowest_found", 0)


def test_a_bound_holds_back_the_gradient():
    found = measure("(x + 1)^2", 0.1, bounds=[[0, None]], domain=[[-2, 2]])
    assert (found.gaps[-1], found.gradient_norms[-1], found.distances[-1]) == (0, 0, 0)


def test_a_model_is_measured_from_its_exact_fit():
    found = measure({"model": "least_squares", "features": [0, 1], "labels": [3, 7]}, [0, 0])
    assert found.reference.source == "exact_fit"
    assert (found.gaps[0], found.distances[0]) == pytest.approx((29, 5))
