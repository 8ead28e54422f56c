"""What kind of point a converged ball has reached."""

import numpy as np

from descent_lab.analysis.critical import CriticalPoints, find_critical_points
from descent_lab.analysis.local_shape import hessian_at
from descent_lab.analysis.runs.basins import rank
from descent_lab.analysis.windows import allowed_part, contains
from descent_lab.formula.formula import Formula
from descent_lab.objective import Array, Objective
from descent_lab.optimizers.settings import Settings

# A ball is "at" a critical point within this share of the window, or of its own size.
_NEAR = 0.1


def _size(point: Array) -> float:
    return max(1.0, float(np.abs(point).max()))


def _by_second_derivatives(
    objective: Objective, settings: Settings, end: Array, gradient: Array
) -> tuple[str, Array] | None:
    """The kind and place of a plain critical point beside the ball; None in any doubtful case."""
    hessian = None if objective.kinked_near(end) else hessian_at(objective, end)
    if hessian is None:
        return None
    free = np.ones(len(end), bool)
    if settings.bounds is not None:
        low, high = settings.bounds.T
        push = max(settings.tolerance, 1e-300)
        free = ~(((end <= low) & (gradient > push)) | ((end >= high) & (gradient < -push)))
        free &= low < high
    if not free.any():
        return "minimum", end
    part = np.ix_(free, free)
    # Scaling by the diagonal keeps the signs of the curvatures, and evens out the variables' units.
    units = np.sqrt(np.abs(np.diag(hessian[part])))
    units = np.where(units > 0, units, np.sqrt(np.abs(hessian[part]).max()) or 1)
    curvatures = np.linalg.eigvalsh(hessian[part] / np.outer(units, units))
    weakest = np.abs(curvatures).min()
    if not weakest > 1e-10 * np.abs(curvatures).max():
        return None
    jump = np.zeros(len(end))
    jump[free] = -np.linalg.solve(hessian[part], gradient[free])
    if np.abs(jump).max() > _NEAR * _size(end):
        return None
    # Past the parabola's vertex the curvature must be much the same: in x³, x⁴ and eˣ it is not.
    beyond = hessian_at(objective, end + 2 * jump)
    if beyond is None:
        return None
    if np.linalg.norm((beyond - hessian)[part] / np.outer(units, units), 2) > weakest / 4:
        return None
    kind = "minimum" if curvatures[0] > 0 else "saddle"
    return ("maximum" if curvatures[-1] < 0 and free.all() else kind), end + jump


def _by_survey(
    formula: Formula, found: CriticalPoints, box: Array, bounds: Array | None, end: Array
) -> tuple[str, Array] | None:
    """The nearest proved point that accounts for the ball's height and slope."""
    candidates = [(point.kind, point.at) for point in found.points]
    if bounds is not None and found.minimum and found.minimum.proved:
        against = [at for at in found.minimum.at if (at[:, None] == bounds).any()]
        candidates = [("minimum", at) for at in against] + candidates
    if not candidates:
        return None
    kind, at = min(candidates, key=lambda candidate: np.linalg.norm(candidate[1] - end))
    (height, floor), (slope, _) = formula.gradients(np.array([end, at]))
    distance = np.linalg.norm(at - end)
    near = (np.abs(at - end) <= _NEAR * np.maximum(np.ptp(box, axis=1), _size(end))).all()
    # On a plateau beside a narrow well the drop is far more than the slope can explain.
    allowed_drop = 2 * np.linalg.norm(slope) * distance + 1e-12 * abs(floor)
    explained = distance <= 1e-12 * _size(end) or abs(height - floor) <= allowed_drop
    return (kind, at) if near and explained else None


def _on_floor_of_minima(
    formula: Formula, found: CriticalPoints, region: Array, bounds: Array | None, end: Array
) -> bool:
    """Whether the ball lies on a line or plateau of proved lowest points, or along a bound."""
    lowest = found.minimum
    if lowest is None or not lowest.proved:
        return False
    margin = 1e-3 * np.ptp(region, axis=1)
    boxes = [
        part.box + np.outer(margin, [-1, 1]) for part in found.regions if part.kind == "minima"
    ]
    (height,), (slope,) = formula.gradients(end[None])
    excess = height - lowest.bounds[1] - 1e-15 * abs(lowest.value)
    if excess <= 0 and bounds is not None and slope[(end[:, None] == bounds).any(axis=1)].any():
        return True
    allowed_drop = np.linalg.norm(slope) * np.linalg.norm(margin)
    return excess <= allowed_drop and any(contains(box, end) for box in boxes)


def _formula_outcome(
    formula: Formula,
    settings: Settings,
    end: Array,
    plain: tuple[str, Array] | None,
    window: Array | None,
) -> str:
    region = None if window is None else allowed_part(window, settings.bounds)
    if region is not None and not contains(region, plain[1] if plain else end):
        region = None
    point = plain
    if point is None:
        box = region
        if box is None:
            around = end[:, None] + _NEAR * _size(end) * np.array([-1.0, 1.0])
            box = allowed_part(around, settings.bounds)
        # The proofs need a box whose squares are finite, as a request's window is.
        if box is None or not np.isfinite(box * box).all():
            return "flat"
        found = find_critical_points(formula, box)
        point = _by_survey(formula, found, box, settings.bounds, end)
        if point is None and _on_floor_of_minima(formula, found, box, settings.bounds, end):
            return "minimum" if region is None else "global_minimum"
    if point is None or point[0] not in ("minimum", "saddle", "maximum"):
        return "flat"
    kind, at = point
    if kind != "minimum" or region is None:
        return kind
    value = float(formula.gradients(at[None])[0][0])
    lowest = rank(find_critical_points(formula, region), region, at, value)
    return {True: "global_minimum", False: "local_minimum", None: "minimum"}[lowest]


def classify(
    objective: Objective, settings: Settings, end: Array, window: Array | None, prove: bool
) -> str:
    """The `outcome` of a converged run. Without `prove`, only second derivatives are consulted."""
    (value,), (gradient,) = objective.gradients(end[None])
    optimum = objective.optimum() if prove and objective.convex_because() else None
    lowest = "global_minimum" if window is None or contains(window, end) else "minimum"
    if optimum and settings.bounds is None:
        reached = optimum.exists and value - optimum.value <= 1e-6 * max(abs(optimum.value), 1e-3)
        return lowest if reached else "flat"
    plain = _by_second_derivatives(objective, settings, end, gradient)
    if prove and isinstance(objective, Formula):
        return _formula_outcome(objective, settings, end, plain, window)
    if plain is None:
        return "flat"
    return lowest if optimum and plain[0] == "minimum" else plain[0]
