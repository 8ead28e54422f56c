"""A loss on data has no graph to bound, so only what its model's theory proves is reported."""

from descent_lab.analysis.critical.results import CriticalPoints, Minimum, Point, Region
from descent_lab.analysis.windows import within
from descent_lab.objective import Array, Objective


def points_by_theory(objective: Objective, window: Array) -> CriticalPoints:
    optimum = objective.optimum()
    whole = Region.unexplored(window)
    at = optimum.point if optimum else None
    if optimum is None or at is None or not within(window, at):
        return CriticalPoints((), (whole,), None)
    on_boundary = bool((at[:, None] == window).any())
    bounds = (optimum.value, optimum.value)
    minimum = Minimum(optimum.value, at[None], on_boundary, True, bounds)
    smooth = not objective.kinked_near(at)
    point = Point(at, optimum.value, "minimum", True, smooth, optimum.reason)
    # A smooth convex function has no critical points but its minima.
    complete = optimum.unique and smooth and objective.convex_because() is not None
    return CriticalPoints((point,), () if complete else (whole,), minimum)
