import pytest


def ask(client, function, **fields):
    reply = client.post("/critical-points", json={"function": function, **fields})
    assert reply.status_code == 200, reply.text
    return reply.json()


def test_the_quartic_with_tied_wells(client):
    reply = ask(client, "x^4 - 4x^3 + 8x + 1", domain=[[-2, 4]])
    rows = [(p["value"], p["kind"], p["global"], p["smooth"]) for p in reply["points"]]
    lowest = (-3, "minimum", True, True)
    assert rows == [lowest, (6, "maximum", False, True), lowest]
    assert (reply["complete"], reply["unresolved"]) == (True, [])
    assert [x for (x,) in reply["minimum"]["at"]] == pytest.approx([1 - 3**0.5, 1 + 3**0.5])
    assert reply["points"][1]["exact"] == ["1"] and "3" in reply["points"][0]["exact"][0]
    assert "exactly 3 critical points" in reply["message"]


def test_the_window_defaults_to_the_gallery_s_or_a_picked_one(client):
    reply = ask(client, "himmelblau", exact=False)
    assert reply["domain"] == [[-5, 5], [-5, 5]]
    assert [point["exact"] for point in reply["points"]] == [None] * 9
    reply = ask(client, "(x - 30)^2")
    ((low, high),) = reply["settings"]["domain"]
    assert low < 30 < high and reply["minimum"]["at"] == [[30]]


def test_minimum_is_null_only_when_f_is_unbounded_below(client):
    assert ask(client, "1/x", domain=[[-1, 1]])["minimum"] is None
    nowhere = ask(client, "log(x)", domain=[[-2, -1]])["minimum"]
    assert (nowhere["value"], nowhere["proved"]) == (None, False)


def test_a_line_of_minima_is_one_box_with_samples_along_it(client):
    reply = ask(client, "(x - y)^2", domain=[[-1, 1], [-1, 1]])
    assert reply["unresolved"] == [[[-1, 1], [-1, 1]]] and reply["points"] == []
    assert max(abs(x - y) for x, y in reply["regions"][0]["samples"]) < 0.01


def test_a_model_is_answered_from_its_theory(client):
    model = {"model": "least_squares", "features": [[0], [1], [2]], "labels": [1, 3, 5]}
    inside = ask(client, model, domain=[[-5, 5], [-5, 5]])
    assert inside["points"][0]["at"] == pytest.approx([1, 2]) and inside["minimum"]["proved"]
    outside = ask(client, model, domain=[[3, 5], [3, 5]])
    assert not outside["minimum"]["proved"] and outside["points"] == []
