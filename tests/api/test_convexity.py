import pytest

DATA = {"features": [[-1], [0.5], [1], [2]], "labels": [0, 1, 0, 1]}


def convexity(client, function, **fields):
    reply = client.post("/convexity", json={"function": function, **fields})
    assert reply.status_code == 200, reply.text
    return reply.json()


def test_a_proof_comes_with_its_steps(client):
    found = convexity(client, "exp(|x|) + y^2", domain=[[-1, 1], [-1, 1]])
    assert found["verdict"] == "convex"
    assert any(step.startswith("|x| is convex") for step in found["steps"])
    assert found["curvature"]["upper"] is None


def test_a_missing_window_is_the_gallerys_or_is_chosen(client):
    assert convexity(client, "himmelblau")["domain"] == [[-5, 5], [-5, 5]]
    [[low, high]] = convexity(client, "(x - 1000)^2")["domain"]
    assert low < 1000 < high


@pytest.mark.parametrize("model", ["logistic", "hinge", "least_squares"])
def test_theory_proves_a_model_convex(client, model):
    assert convexity(client, {"model": model, **DATA})["verdict"] == "convex"


@pytest.mark.parametrize(
    "function",
    ["two_wells", "rosenbrock", {"model": "zero_one", **DATA}, {"model": "network", **DATA}],
)
def test_a_witness_fails_the_chord_test(client, function):
    witness = convexity(client, function)["witness"]
    chord = {key: witness[key] for key in ("a", "b", "lambda")}
    assert client.post("/chord", json={"function": function, **chord}).json()["holds"] is False
