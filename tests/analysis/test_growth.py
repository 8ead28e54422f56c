"""The series of a random formula must hold mpmath's value all along its rays."""

from fractions import Fraction

import mpmath
import numpy as np

from descent_lab.analysis.growth import Rays
from descent_lab.analysis.unbounded import halved, without
from descent_lab.errors import InvalidInput
from descent_lab.formula.formula import formula_from
from descent_lab.formula.intervals import Interval
from tests.random_formulas import DIGITS, case_count, random_formula


def bounds_at(series, row, t):
    ends = [
        [
            mpmath.mpf(side[row % len(side)]) * t ** (mpmath.mpf(p.numerator) / p.denominator)
            for side in (size.low, size.high)
        ]
        for p, size in series.items()
    ]
    return sum(low for low, _ in ends), sum(high for _, high in ends)


def test_the_series_encloses_the_values():
    checked = 0
    for seed in range(case_count(150)):
        case, rng = random_formula(seed), np.random.default_rng(seed)
        try:
            graph = formula_from(case.text).graph
        except InvalidInput:  # it holds a constant too large for a float
            continue
        origin, weights = rng.integers(-2, 3, case.dimension), rng.integers(1, 3, case.dimension)
        ways = rng.integers(-2, 3, (4, case.dimension)) / 2
        margin, start = rng.choice([0, 0.125]), float(rng.choice([4, 16, 1000]))
        directions = Interval(ways - margin, ways + margin)
        rays = Rays(Interval.of([origin]), [Fraction(int(w)) for w in weights], directions, start)
        series, values = rays.expand(graph, lambda _: None)
        with mpmath.workdps(DIGITS):
            for row, times in np.ndindex(4, 3):
                t = mpmath.mpf(start * 30.0**times)
                way = ways[row] + margin * rng.choice([-1, 0, 1], case.dimension)
                point = [
                    int(x) + t ** int(w) * u for x, w, u in zip(origin, weights, way, strict=True)
                ]
                if (value := case.value(point)) is None:
                    continue
                slack = 1e-30 * (1 + abs(value))
                for low, high in (
                    bounds_at(series, row, t),
                    bounds_at({Fraction(0): values}, row, t),
                ):
                    assert low - slack <= value <= high + slack, (seed, case.text, point)
                checked += 1
    assert checked > 1000


def test_cutting_the_plane_around_a_hole_loses_no_point():
    plane, window = Interval.of([[-np.inf] * 2], [[np.inf] * 2]), np.array([[0.0, 1], [2, 5]])
    boxes = halved(without(plane, Interval.of([[0, 2]], [[1, 5]])), window, 500)
    rng = np.random.default_rng(0)
    points = rng.normal(size=(2000, 1, 2)) * 10 ** rng.uniform(0, 3, (2000, 1, 2))
    covers = ((boxes.low <= points) & (points <= boxes.high)).all(axis=2).sum(axis=1)
    in_hole = ((window[:, 0] < points) & (points < window[:, 1])).all(axis=2)[:, 0]
    assert in_hole.any() and (covers == ~in_hole).all()
