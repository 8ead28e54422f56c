"""Runs whose ending is easy to misname. Each answer is worked by hand."""

import pytest

from tests.api.test_trajectory import run


@pytest.mark.parametrize(("optimizer", "rate"), [("gd", 0.5), ("gd", 0.1), ("newton", 1)])
def test_one_long_step_toward_a_distant_minimum_is_no_divergence(client, optimizer, rate):
    request = {"optimizer": optimizer, "steps": 1}
    assert run(client, "(x - 1000)^2", 0, rate, **request)["status"] == "out_of_steps"
    request |= {"function": "(x - 1000)^2", "starts": [0], "learning_rate": rate}
    assert client.post("/swarm", json=request).json()["ends"] == [[min(2000 * rate, 1000)]]


def test_newton_diverges_although_the_hessian_rounds_to_zero(client):
    reply = run(client, "sqrt(1 + x^2)", 2, optimizer="newton")
    assert [x for (x,) in reply["points"][:3]] == pytest.approx([2, -8, 512])
    assert reply["status"] == "diverged"


@pytest.mark.parametrize(
    ("function", "start", "bounds"),
    [("sqrt(x^2 + y^2)", [0, 0], None), ("x^(2/3)", [0], None), ("sqrt(x)", [1], [[0, None]])],
)
def test_a_ball_rests_in_a_cusp(client, function, start, bounds):
    request = {"bounds": bounds, "domain": [[-2, 2]] * len(start)}
    reply = run(client, function, start, 1, **request)
    assert (reply["status"], reply["outcome"]) == ("converged", "global_minimum")
    request |= {"function": function, "starts": [start], "learning_rate": 1}
    assert client.post("/swarm", json=request).json()["ends"] == [[0] * len(start)]


@pytest.mark.parametrize("function", ["x^(1/3)", "-x^(2/3)", "sqrt(x)"])
def test_other_points_without_a_gradient_stay_undefined(client, function):
    assert run(client, function, 0, 1)["status"] == "undefined"


def test_a_plus_in_a_number_survives_a_url(client):
    reply = client.get("/trajectory?function=x&start=1e+2&learning_rate=2.5E+1&steps=1")
    assert reply.json()["points"] == [[100], [75]]


@pytest.mark.parametrize("function", ["-log(x)", "1/x"])
def test_newton_runs_away_although_the_gradient_squared_underflows(client, function):
    assert run(client, function, 1, optimizer="newton")["status"] == "diverged"


def test_a_loose_tolerance_reports_where_the_ball_really_is(client):
    reply = run(client, "x^2", 1, 0.1, tolerance=0.5, domain=[[-2, 2]])
    assert f"stopped at {0.8**7:.6g}," in reply["message"]


@pytest.mark.parametrize(("reach", "outcome"), [(5, "global_minimum"), (1, "minimum")])
def test_a_fit_outside_the_window_is_not_its_global_minimum(client, reach, outcome):
    line = {"model": "least_squares", "features": [[0], [1]], "labels": [2, 5]}
    reply = run(client, line, [0, 0], optimizer="newton", domain=[[-reach, reach]] * 2)
    assert reply["points"][-1] == pytest.approx([2, 3])
    assert reply["outcome"] == outcome


def test_a_ball_at_the_edge_of_the_floats_is_on_a_flat_spot(client):
    assert run(client, "f(x) = 7", -1.7e308, 1)["outcome"] == "flat"


@pytest.mark.parametrize("function", ["f(x, y) = x", "x + relu(y - 1)^2"])
def test_a_whole_edge_can_be_the_global_minimum(client, function):
    reply = run(client, function, [1, 0.3], 0.1, bounds=[[0, None], None], domain=[[-2, 2]] * 2)
    assert (reply["points"][-1], reply["outcome"]) == ([0, 0.3], "global_minimum")
