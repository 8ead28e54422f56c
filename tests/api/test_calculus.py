import pytest

MODEL = {"model": "logistic", "features": [[0.5], [1.5]], "labels": [0, 1]}


def table(client, function, domain):
    return client.post("/calculus", json={"function": function, "domain": domain}).json()


def test_derivatives_are_whole_equations(client):
    reply = client.post("/derivatives", json={"function": "x^2 + |y|"}).json()
    assert reply["derivatives"][0]["latex"] == r"\frac{\partial f}{\partial x} = 2 x"
    assert reply["derivatives"][1]["mathml"].startswith("<math")
    assert "no derivative" in reply["caveat"]


def test_a_model_has_no_formula(client):
    reply = client.post("/derivatives", json={"function": MODEL}).json()
    assert reply["derivatives"] == []
    assert reply["reason"]
    assert client.post("/calculus", json={"function": MODEL}).status_code == 422


def test_a_quartic_by_hand(client):
    rows = table(client, "x^4 - 4x^3 + 8x + 1", [[-2, 4]])["points"]
    assert [row["exact"][0]["text"] for row in rows] == ["1 - √3", "1", "1 + √3"]
    assert [row["exact_value"]["text"] for row in rows] == ["-3", "6", "-3"]
    assert [row["test"]["hessian"][0][0] for row in rows] == pytest.approx([24, -12, 24])
    assert rows[1]["conclusion"] == "f″ = −12 < 0, so this is a local maximum."


def test_a_saddle_and_a_minimum(client):
    saddle, minimum = table(client, "x^3 - 3x + y^2", [[-3, 3], [-3, 3]])["points"]
    assert saddle["test"] == {
        "hessian": [[-6, 0], [0, 2]],
        "determinant": -12,
        "eigenvalues": [-6, 2],
        "verdict": "saddle",
    }
    assert minimum["conclusion"] == "det H = 12 > 0 and H₁₁ = 6 > 0, so this is a local minimum."


@pytest.mark.parametrize(
    ("function", "domain", "value"),
    [("x^2 e^-x", [[1, 3]], "4/e^2"), ("atan(x) - x/2", [[0, 2]], "(-2 + π)/4")],
)
def test_a_value_in_closed_form(client, function, domain, value):
    assert table(client, function, domain)["points"][0]["exact_value"]["text"] == value


def test_rounding_does_not_decide_a_degenerate_point(client):
    (row,) = table(client, "(x^2 - 2)^4", [[1, 2]])["points"]
    assert (row["test"]["verdict"], row["test"]["hessian"]) == ("inconclusive", [[0]])


def test_a_corner_has_no_test(client):
    (row,) = table(client, "|x - 1| + x^2/4", [[-3, 3]])["points"]
    assert (row["test"], row["exact_value"]["text"]) == (None, "1/4")


def test_a_long_table_keeps_the_lowest_points(client):
    reply = table(client, "x^2 + y^2 + 20 - 10cos(2pi x) - 10cos(2pi y)", [[-5.12, 5.12]] * 2)
    assert (len(reply["points"]), reply["omitted"]) == (50, 391)
    assert sum(row["global"] is True for row in reply["points"]) == 1
