import numpy as np
import pytest


def curvature(client, function, point, **fields):
    return client.post("/curvature", json={"function": function, "point": point, **fields}).json()


def test_the_ellipse_is_a_contour_of_a_tilted_bowl(client):
    reply = curvature(client, "5x^2 + 8x*y + 5y^2", [1, 2], radius=3)
    assert reply["curvatures"] == pytest.approx([2, 18])
    assert reply["condition"] == pytest.approx(9)
    x, y = (np.array(reply["ellipse"]) - [1, 2]).T
    assert 5 * x**2 + 8 * x * y + 5 * y**2 == pytest.approx(9)


def test_a_plane_cuts_the_ellipse_but_not_the_condition_number(client):
    reply = curvature(client, "x^2 + 2y^2 + 8z^2", [0, 0, 0], plane=[[0, 3, 0], [0, 1, 1]])
    assert reply["condition"] == pytest.approx(8)
    assert [axis["curvature"] for axis in reply["axes"]] == pytest.approx([4, 16])


def test_the_parabola_in_one_dimension(client):
    x, height = np.array(curvature(client, "x^3", 1)["parabola"]).T
    assert height == pytest.approx(1 + 3 * (x - 1) + 3 * (x - 1) ** 2)


@pytest.mark.parametrize(
    ("function", "shape"),
    [("x^2 - y^2", "saddle"), ("(0.1x + 0.3y)^2", "degenerate"), ("abs(x) + y^2", None)],
)
def test_only_a_bowl_has_a_condition_number(client, function, shape):
    reply = curvature(client, function, [0, 0])
    assert (reply["shape"], reply["condition"], reply["ellipse"]) == (shape, None, None)
