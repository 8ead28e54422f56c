import math

import numpy as np
import pytest


def chord(client, function, a, b, share=0.5):
    reply = client.post("/chord", json={"function": function, "a": a, "b": b, "lambda": share})
    assert reply.status_code == 200, reply.text
    return reply.json()


def test_a_parabola_by_hand(client):
    found = chord(client, "x^2", -1, 3, 0.25)
    assert (found["point"], found["function_value"], found["chord_value"]) == ([2], 4, 7)
    assert (found["tangent_value"], found["violations"]) == (-7, [])
    assert found["holds"] is found["tangent_holds"] is True
    x = 3 - 4 * np.array(found["lambdas"])
    assert found["curve"] == pytest.approx(x**2)
    assert found["chord_line"] == pytest.approx(2 * x + 3)
    assert found["tangent_line"] == pytest.approx(-2 * x - 1)


@pytest.mark.parametrize(
    ("function", "a", "b", "ranges"),
    [
        ("-x^2", -1, 2, [[0, 1]]),
        ("x^3", -1, 3, []),
        ("x^3", -2, 3, [[0.8, 1]]),
        ("sin(x)", 0, 3 * math.pi, [[0, 1 / 3], [2 / 3, 1]]),
    ],
)
def test_violations(client, function, a, b, ranges):
    found = chord(client, function, a, b)["violations"]
    assert np.ravel(found) == pytest.approx(np.ravel(ranges), abs=1e-9)


def test_a_narrow_spike_is_not_missed(client):
    found = chord(client, "x^2 + 5exp(-1e10(x - 0.12345)^2)", 1, 0)
    assert found["holds"] is True
    [[low, high]] = found["violations"]
    assert low < 0.12345 < high < low + 1e-4


@pytest.mark.parametrize(
    "line", ["0.1x + 0.7", "1e15 + x/3", "1e-30x/7", "(x + 1e8) - 1e8", "(x + 1)^2 - x^2"]
)
def test_a_straight_line_passes(client, line):
    for a, b, share in np.random.default_rng(1).random((8, 3)) * [10, -1000, 1]:
        found = chord(client, line, a, b, share)
        assert (found["holds"], found["tangent_holds"], found["violations"]) == (True, True, [])


@pytest.mark.parametrize("function", ["-1e-30x^2", "1e9 - x^2", "x - 1e-12x^2"])
def test_a_small_failure_counts(client, function):
    found = chord(client, function, -1, 2)
    assert found["holds"] is found["tangent_holds"] is False


def test_at_a_kink_a_line_is_drawn_but_is_no_tangent_to_refute_with(client):
    found = chord(client, "-|x|", 0, 1)
    assert (found["tangent_value"], found["tangent_holds"]) == (0, None)


def test_no_value_gives_no_verdict(client):
    at_an_end, inside = chord(client, "log(x)", -1, 2), chord(client, "1/x^2", -1, 1)
    assert at_an_end["holds"] is at_an_end["tangent_holds"] is inside["holds"] is None
    assert at_an_end["violations"] == []
    assert len(inside["violations"]) == 2


def test_a_model(client):
    model = {"model": "least_squares", "features": [[0], [1]], "labels": [1, 3]}
    found = chord(client, model, [0, 0], [2, 4])
    assert (found["function_value"], found["chord_value"], found["holds"]) == (0, 5, True)


def test_lambda_lies_between_zero_and_one(client):
    body = {"function": "x", "a": 0, "b": 1, "lambda": 2}
    assert client.post("/chord", json=body).status_code == 422
