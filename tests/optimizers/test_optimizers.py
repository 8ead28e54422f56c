import json
from pathlib import Path

import numpy as np
import pytest

from descent_lab.optimizers.registry import OPTIMIZERS

REFERENCE = json.loads(Path(__file__).with_name("torch_reference.json").read_text())
BOWL = "x^2 + x y + 10y^2 - 5x - 3y"
BOWL_MINIMUM = [97 / 39, 1 / 39]


def run(client, **request):
    reply = client.post("/trajectory", json=request)
    assert reply.status_code == 200, reply.text
    return reply.json()


@pytest.mark.parametrize("case", REFERENCE["runs"], ids=lambda case: case["request"]["optimizer"])
def test_agrees_with_torch(client, case):
    points = np.array(run(client, **case["request"], tolerance=0)["points"])
    np.testing.assert_allclose(points[REFERENCE["steps"]], case["points"], rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_each_default_rate_gets_down_a_bowl(client, name):
    reply = run(client, function=BOWL, start=[-3, -1], optimizer=name, steps=5000)
    np.testing.assert_allclose(reply["points"][-1], BOWL_MINIMUM, atol=0.25)


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_each_lowers_a_loss_on_data(client, name):
    model = {"model": "logistic", "features": [[1], [2], [3], [4]], "labels": [0, 1, 0, 1]}
    values = run(client, function=model, optimizer=name, steps=2000)["values"]
    assert min(values) < 0.61 < values[0]


def test_lion_by_hand(client):
    # The momentum is 0.01·0.5 after one step, so the blend 0.9·0.005 + 0.1·(-0.7) is negative.
    reply = run(client, function="x^2", start=0.25, optimizer="lion", learning_rate=0.6, steps=2)
    assert reply["points"] == [[0.25], [pytest.approx(-0.35)], [pytest.approx(0.25)]]


def test_coordinate_descent_uses_the_variables_already_moved(client):
    reply = run(client, function=BOWL, start=[-3, -1], optimizer="coordinate", learning_rate=0.085)
    assert reply["points"][1] == pytest.approx([-1.98, 1.1233])


def test_line_search_halves_until_armijo_holds(client):
    # The gradient is 10: rates 1, 1/2 and 1/4 give f = 405, 80 and 11.25, and 1/8 gives 0.3125.
    reply = run(client, function="5x^2", start=1, optimizer="line_search", steps=1)
    assert (reply["points"][1], reply["evaluations"]) == ([-0.25], 5)


@pytest.mark.parametrize("name", ["line_search", "bfgs", "newton"])
def test_searches_converge_where_rounding_hides_the_last_digits_of_f(client, name):
    reply = run(client, function="x^4 - 4x^3 + 8x + 1001", start=2.9, optimizer=name)
    assert reply["status"] == "converged"
    assert abs(reply["points"][-1][0] - 1) == pytest.approx(3**0.5)


def test_bfgs_solves_rosenbrock_in_few_steps(client):
    reply = run(client, function="(1-x)^2+100(y-x^2)^2", start=[-1.2, 1], optimizer="bfgs")
    assert reply["points"][-1] == pytest.approx([1, 1])
    assert len(reply["points"]) < 60


def test_newton_solves_a_quadratic_and_is_drawn_to_saddles(client):
    reply = run(client, function=BOWL, start=[-3, -1], optimizer="newton")
    assert reply["points"][1] == pytest.approx(BOWL_MINIMUM)
    assert run(client, function="x y", start=[1, 2], optimizer="newton")["outcome"] == "saddle"


@pytest.mark.parametrize("function", ["(x + y)^2", "x + y^2", "(0.1x + 0.3y)^2"])
def test_a_singular_hessian_is_a_stated_result(client, function):
    reply = run(client, function=function, start=[1, 2], optimizer="newton")
    assert (reply["status"], reply["points"]) == ("undefined", [[1, 2]])
    assert "singular" in reply["message"]


def test_the_listing_typesets_every_rule(client):
    listed = client.get("/optimizers").json()["optimizers"]
    assert [entry["name"] for entry in listed] == list(OPTIMIZERS)
    for entry in listed:
        assert "$" not in entry["rule"]
        assert "\\" not in entry["mathml"]
