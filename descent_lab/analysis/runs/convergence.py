"""How far a run is from the minimum at each step: in height, in slope and in distance."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from descent_lab import work
from descent_lab.analysis.critical import find_critical_points
from descent_lab.analysis.runs.basins import exact_fit
from descent_lab.analysis.runs.verdict import minimum_below
from descent_lab.formula.formula import Formula
from descent_lab.objective import Array
from descent_lab.optimizers.trajectory import Trajectory
from descent_lab.problem import Problem

Source = Literal["window", "exact_fit", "lowest_found"]

_MEANINGS: dict[Source, str] = {
    "window": "f* is the proved lowest value in the window.",
    "exact_fit": "f* is the loss of the exact fit.",
    "lowest_found": "f* is the lowest value that was found. It is not proved to be the minimum.",
}


@dataclass(frozen=True)
class _Reference:
    source: Source
    value: float
    # A row for each minimiser. None where they form a line or a plateau.
    places: Array | None


def _proved(problem: Problem, window: Array | None) -> _Reference | None:
    formula = problem.objective
    if not isinstance(formula, Formula):
        fit = exact_fit(problem, window)
        places = fit.at[None] if fit and fit.isolated else None
        return _Reference("exact_fit", fit.value, places) if fit else None
    region = None if window is None else problem.feasible.within(window)
    found = None if region is None else find_critical_points(formula, region)
    if found is None or found.minimum is None or not found.minimum.proved:
        return None
    isolated = all(part.kind != "minima" for part in found.regions)
    return _Reference("window", found.minimum.value, found.minimum.at if isolated else None)


def _lowest_found(problem: Problem, run: Trajectory, prove: bool) -> _Reference:
    """The minimum below the run's best point, so that the gap does not plunge at the last step."""
    best = int(run.values.argmin())
    point, value = run.points[run.recorded[best]], float(run.values[best])
    well = minimum_below(problem, None, point, prove)
    if well is None:
        return _Reference("lowest_found", value, point[None])
    return _Reference(
        "lowest_found", min(well.value, value), well.at[None] if well.isolated else None
    )


def _distances(points: Array, places: Array) -> Array:
    work.claim(20 * points.size * len(places), "`steps`")
    nearest = np.full(len(points), np.inf)
    for place in places:
        nearest = np.minimum(nearest, np.hypot.reduce(np.abs(points - place), axis=1))
    return nearest


def measure_convergence(
    problem: Problem, run: Trajectory, window: Array | None, prove: bool
) -> dict[str, Any]:
    points, reference = run.points[run.recorded], _proved(problem, window) if prove else None
    # A ball that leaves the window may get below the window's minimum.
    if reference is None or run.values.min() < reference.value - 1e-9 * (1 + abs(reference.value)):
        reference = _lowest_found(problem, run, prove)
    residuals = problem.feasible.residual(points, run.gradients)
    return {
        "gaps": np.maximum(run.values - reference.value, 0),
        "distances": None if reference.places is None else _distances(points, reference.places),
        "gradient_norms": np.hypot.reduce(np.abs(residuals), axis=1),
        "reference": {
            "value": reference.value,
            "source": reference.source,
            "text": _MEANINGS[reference.source],
        },
        "bound": None,
    }
