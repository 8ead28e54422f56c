"""The optimizers that look at f in more places than the ball's before they step."""

from math import inf, isfinite

from descent_lab.native import helper
from descent_lab.objective import Array
from descent_lab.optimizers.registry import optimizer
from descent_lab.optimizers.step import Step, clip, dot, give_up, probe, probe_hessian, solve

_ARMIJO, _WOLFE = 1e-4, 0.9
_MOST_TRIALS = 200


@optimizer(
    title="Coordinate descent",
    summary="Update one variable after another, each using the ones already updated.",
    rule={
        "p": r"\text{the slope on this axis, after the earlier axes moved}",
        "x": r"$x - $rate \cdot $p",
    },
    state={"p": "partial derivative"},
    default_learning_rate=lambda rate, distance: rate,
    scales_gradient=True,
    weight_decay=None,
    probes=True,
)
def coordinate(step: Step) -> None:
    x, partial = step.x, step.state[0]
    for i in range(x.size):
        partial[i] = step.gradient[0] if i == 0 else probe(step, x)[1][i]
        x[i] = clip(x[i] - step.rate * partial[i], step.low[i], step.high[i])
        if not isfinite(x[i]):
            return


@helper
def armijo(step: Step, value: float, slope_before: float, slope_after: float) -> bool:
    """Armijo's condition. The slopes are along the whole move."""
    if abs(value - step.value) <= 1e-13 * abs(step.value):
        # Rounding hides the change in f, so judge it by the slopes, as for a parabola.
        return slope_after <= (2 * _ARMIJO - 1) * slope_before
    return value <= step.value + _ARMIJO * slope_before


@optimizer(
    title="Line search",
    summary="Gradient descent that halves the rate until f falls by enough (Armijo's condition).",
    rule={"a": r"$rate \text{, halved until } f \text{ falls enough}", "x": r"$x - $a \cdot $g"},
    state={"a": "accepted rate"},
    weight_decay=None,
    probes=True,
    searches=True,
)
def line_search(step: Step) -> None:
    x, rate, accepted = step.x, step.rate, step.state[0]
    trial, move = step.scratch[0], step.scratch[1]
    for _ in range(_MOST_TRIALS):
        for i in range(x.size):
            trial[i] = clip(x[i] - rate * step.gradient[i], step.low[i], step.high[i])
            move[i] = trial[i] - x[i]
        value, gradient = probe(step, trial)
        if armijo(step, value, dot(step.gradient, move), dot(gradient, move)):
            for i in range(x.size):
                x[i], accepted[i] = trial[i], rate
            return
        rate /= 2


@optimizer(
    title="Newton's method",
    summary="Jump to the flat point of the local parabola. Very fast near a minimum, but saddles "
    "and maxima attract it just as much.",
    rule={"d": r"H^{-1} \nabla f", "x": r"$x - $rate \cdot $d"},
    state={"d": "Newton's direction"},
    weight_decay=None,
    probes=True,
    matrix=True,
    uses_hessian=True,
)
def newton(step: Step) -> None:
    direction, hessian = step.state[0], step.matrix
    level = True
    for i in range(step.x.size):
        direction[i] = step.gradient[i]
        level &= direction[i] == 0
    if level:
        return
    probe_hessian(step, hessian)
    if not solve(hessian, direction, step.scratch[0]):
        give_up(step)
        return
    for i in range(step.x.size):
        step.x[i] -= step.rate * direction[i]


@helper
def wolfe_search(step: Step, direction: Array, trial: Array, change: Array) -> float:
    """A rate where f falls enough and the slope has eased. `change` gets the gradient's change."""
    slope = -dot(step.gradient, direction)
    rate, too_short, too_long = step.rate, 0.0, inf
    for _ in range(_MOST_TRIALS):
        for i in range(trial.size):
            trial[i] = step.x[i] - rate * direction[i]
        value, gradient = probe(step, trial)
        slope_there = -dot(gradient, direction)
        if not armijo(step, value, rate * slope, rate * slope_there):
            too_long = rate
        else:
            too_short = rate
            for i in range(trial.size):
                change[i] = gradient[i] - step.gradient[i]
            if slope_there >= _WOLFE * slope:
                break
        rate = 2 * rate if too_long == inf else (too_short + too_long) / 2
        if rate in (too_short, too_long):
            break
    return too_short


@optimizer(
    title="BFGS",
    summary="Learns the inverse Hessian B from how the gradient changes, and searches along "
    "Newton's direction for that estimate (Wolfe's conditions).",
    rule={
        "d": r"B \, \nabla f",
        "a": r"\text{a Wolfe search from } $rate",
        "x": r"$x - $a \cdot $d",
    },
    state={"d": "search direction", "a": "accepted rate"},
    weight_decay=None,
    probes=True,
    matrix=True,
    searches=True,
    takes_bounds=False,
)
def bfgs(step: Step) -> None:
    size = step.x.size
    direction, accepted, inverse = step.state[0], step.state[1], step.matrix
    trial, change, image = step.scratch[0], step.scratch[1], step.scratch[2]
    for i in range(size):
        if step.t == 1:
            inverse[i, i] = 1.0
        direction[i] = dot(inverse[i], step.gradient)
    rate = wolfe_search(step, direction, trial, change)
    for i in range(size):
        step.x[i] -= rate * direction[i]
        accepted[i] = rate
        image[i] = dot(inverse[i], change)

    # With s the move and y the change: B ← (I - s yᵀ/sᵀy) B (I - y sᵀ/sᵀy) + s sᵀ/sᵀy.
    curvature = -rate * dot(direction, change)
    if not curvature > 1e-300:
        return
    weight = 1 + dot(change, image) / curvature
    for i in range(size):
        for j in range(size):
            s_i, s_j = -rate * direction[i], -rate * direction[j]
            inverse[i, j] += (weight * s_i * s_j - s_i * image[j] - image[i] * s_j) / curvature
