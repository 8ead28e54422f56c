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


def test_the_resolution_covers_terms_that_cancel_and_no_more():
    expanded = measure("x^2 - 2000x + 1000000", 999, steps=200, domain=[[990, 1010]]).reference
    near = 1000 + np.linspace(-1e-7, 1e-7, 1001)
    noise = np.abs(near**2 - 2000 * near + 1e6 - (near - 1000) ** 2).max()
    assert expanded.source == "window"
    assert expanded.minimisers == pytest.approx(np.array([[1000]]))
    assert 0 < noise <= expanded.resolution < 1e-8
    assert measure("x^2", 1, domain=[[-2, 2]]).reference.resolution < 1e-100


def test_a_tiny_function_is_not_measured_from_a_minimum_that_the_ball_has_beaten():
    found = measure("1e-12 x^2", 2, learning_rate=1e11, steps=20, tolerance=0, domain=[[1, 3]])
    assert found.reference.source == "lowest_found"
    assert found.gaps[:4] * 1e12 == pytest.approx(SHRINKING**2)
