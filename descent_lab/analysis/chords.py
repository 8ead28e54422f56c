"""The chord and tangent inequalities between two points, judged with room for rounding."""

from typing import Any

import numpy as np

from descent_lab.analysis.inequalities import chord_excess, tangent_fails
from descent_lab.analysis.sampling import between, bisect, borders, values_at
from descent_lab.analysis.sections import Section
from descent_lab.objective import Array, Objective

_SAMPLES = 201
_AT_AN_END = 1e-6


def examine_chord(objective: Objective, a: Array, b: Array, share: float) -> dict[str, Any]:
    point = between(a, b, share)
    a_value, b_value, value = values_at(objective, np.stack([a, b, point]))
    chord_value = share * a_value + (1 - share) * b_value
    rise = float(objective.gradients(a[None])[1][0] @ (b - a))
    tangent_value = a_value + rise

    shares = np.linspace(0, 1, _SAMPLES)
    values = values_at(objective, between(a, b, shares))
    shares, values = Section(objective, b, a - b).refine(shares, values)
    tested = np.union1d(shares, share)
    excess, rounding = chord_excess(objective, a, b, tested)
    holds = tangent_holds = None
    own = np.searchsorted(tested, share)
    if np.isfinite([excess[own], rounding[own]]).all():
        holds = not excess[own] > rounding[own]
    if np.isfinite([b_value, tangent_value]).all():
        fails = tangent_fails(objective, a, b)
        tangent_holds = None if fails is None else not fails
    violations = _violations(objective, a, b, tested, excess, rounding)
    return {
        "lambda": share,
        "point": point,
        "a_value": a_value,
        "b_value": b_value,
        "function_value": value,
        "chord_value": chord_value,
        "holds": holds,
        "violations": violations,
        "tangent_value": tangent_value,
        "tangent_holds": tangent_holds,
        "message": _message(chord_value, holds, len(violations) > 0),
        "lambdas": shares,
        "curve": values,
        "chord_line": shares * a_value + (1 - shares) * b_value,
        "tangent_line": a_value + (1 - shares) * rise,
    }


def _violations(
    objective: Objective, a: Array, b: Array, shares: Array, excess: Array, rounding: Array
) -> Array:
    """The ranges of λ in which the curve is above the chord."""
    inside, outside = borders(excess > rounding)
    a_value, b_value = values_at(objective, np.stack([a, b]))
    noise = np.fmin(rounding[inside], rounding[outside])

    def above(at: Array) -> Any:
        chord = at * a_value + (1 - at) * b_value
        return values_at(objective, between(a, b, at)) - chord > noise

    edges = bisect(above, shares[inside], shares[outside])
    ends = np.isin(shares[outside], [0, 1]) & (abs(edges - shares[outside]) < _AT_AN_END)
    return np.where(ends, shares[outside], edges).reshape(-1, 2)


def _message(chord_value: float, holds: bool | None, fails_somewhere: bool) -> str:
    if not np.isfinite(chord_value):
        return "f has no finite value at an end of this chord, so there is nothing to compare."
    if holds is False:
        return "The curve is above the chord here, and one such chord shows that f is not convex."
    if fails_somewhere:
        return "The curve is above the chord at another λ, which shows that f is not convex."
    if holds is None:
        return "No finite value of f was found at this point, so there is nothing to compare."
    return "This chord passes at every λ tested, but no number of good chords proves f convex."
