"""A run's verdict: its outcome, its basin, and one plain sentence on what happened and why."""

from dataclasses import dataclass

import numpy as np

from descent_lab.analysis.local_shape import rate_limit
from descent_lab.analysis.runs.basins import Well, find_basins
from descent_lab.analysis.runs.outcomes import classify
from descent_lab.objective import Array, Objective
from descent_lab.optimizers.default_rate import default_learning_rate
from descent_lab.optimizers.settings import Settings
from descent_lab.optimizers.trajectory import Ending, Trajectory

_OUTCOMES = {
    "global_minimum": "the global minimum{scope}",
    "local_minimum": "a local minimum: f is lower elsewhere{scope}",
    "minimum": "a minimum",
    "saddle": "a saddle: the gradient is zero there, but it is no minimum",
    "maximum": "a maximum: the gradient is zero there, so the ball cannot leave",
    "flat": "a flat spot: the gradient vanished, but no minimum is shown there",
}
_WELLS = {True: "the global minimum", False: "a local minimum", None: "a minimum"}
_TINY = 1e-3


@dataclass(frozen=True)
class Verdict:
    outcome: str | None
    basin: Well | None
    rate_limit: float | None  # 2/L at the basin's minimum, else at the end or the start
    message: str


def place(point: Array) -> str:
    size = np.abs(point).max()
    # What is left of a zero is not worth showing.
    digits = 6 if len(point) <= 2 else 4
    numbers = [f"{0.0 if abs(x) < 1e-7 * size else x + 0.0:.{digits}g}" for x in point[:4]]
    return numbers[0] if len(point) == 1 else f"({', '.join(numbers + ['…'] * (len(point) > 4))})"


def _steps(count: int) -> str:
    return f"{count:,} step{'s' * (count != 1)}"


def _limit_clause(settings: Settings, limit: float | None, where: str) -> str | None:
    if limit is None or not settings.optimizer.plain or settings.learning_rate < limit:
        return None
    bend = f"{2 / limit:.4g}"
    return f"the curvature {where} is {bend}, so the rate must be below 2/{bend} = {limit:.4g}"


def _divergence(
    objective: Objective, settings: Settings, run: Trajectory, limit: float | None
) -> str:
    how = "overflowed" if run.ending is Ending.OVERFLOW else "is running away"
    opening = f"The ball {how} after {_steps(run.steps)}"
    if (np.diff(run.values) <= 0).all() and run.values[-1] < run.values[0]:
        return f"{opening}: f keeps falling along its path, so no learning rate would settle it."
    if settings.optimizer.default_learning_rate is None:
        return f"{opening}: its steps kept growing, so start nearer a minimum or lower the rate."
    safe = default_learning_rate(objective, settings, run.points[:1])
    reason = _limit_clause(settings, limit, "at the start")
    if safe >= settings.learning_rate:
        lower = settings.learning_rate / 5
        return f"{opening}: each step took it somewhere steeper, so try a rate below {lower:.2g}."
    reason = reason or f"a rate of {settings.learning_rate:g} overshoots more each time"
    return f"{opening}: {reason}; {safe:g} would be stable."


def _cycle(settings: Settings, run: Trajectory, limit: float | None, where: str) -> str:
    if run.period == 2:
        first, second = sorted(run.points[-2:], key=tuple)
        route = f"it bounces between {place(first)} and {place(second)}"
    else:
        route = f"it repeats a cycle of {run.period} points"
    reason = _limit_clause(settings, limit, where) or "its steps overshoot, so try a smaller rate"
    return f"The ball never settles: {route}, since {reason}."


def _nearly_at_rest(run: Trajectory) -> bool:
    """Both the gradient and the step are tiny, in themselves and beside the first."""
    if run.steps < 2:
        return False
    slopes = np.abs(run.gradients[[0, -1]]).max(axis=1)
    strides = np.abs(run.points[[1, -1]] - run.points[[0, -2]]).max(axis=1)
    return all(last < _TINY * min(first, 1) for first, last in (slopes, strides))


def _unsettled(
    objective: Objective,
    settings: Settings,
    run: Trajectory,
    basin: Well | None,
    limit: float | None,
) -> str:
    end = f"After {_steps(run.steps)} the ball is at {place(run.points[-1])}"
    if basin:
        end += f", in the well of {_WELLS[basin.is_global]}"
        end += f" at {place(basin.at)}" if len(basin.at) <= 2 else ""
    slope = np.hypot.reduce(np.abs(run.gradients[-1]))
    if run.steps and settings.learning_rate == 0:
        return f"{end}: with a learning rate of 0 it cannot move."
    if settings.noise or settings.batch(objective):
        return f"{end}; a random gradient keeps it from coming to rest."
    if (
        basin
        and settings.schedule == "constant"
        and (reason := _limit_clause(settings, limit, "there"))
    ):
        return f"{end}, but cannot settle: {reason}."
    if settings.tolerance == 0:
        return f"{end}; the gradient's length is {slope:.3g}, and early stopping is off."
    if settings.all_options.get("weight_decay") and np.allclose(
        run.points[-2:], run.points[-1], 1e-7, 0
    ):
        return f"{end}; weight decay holds it where the gradient's length is still {slope:.3g}."
    if _nearly_at_rest(run):
        return f"{end}, and is nearly at rest: the gradient's length is down to {slope:.3g}."
    return f"{end}, and has not settled: the gradient's length is still {slope:.3g}."


def _interruption(run: Trajectory) -> str:
    last, beyond = place(run.points[-1]), place(run.beyond)
    return {
        Ending.NO_VALUE: f"Step {run.steps + 1:,} would go from {last} to {beyond}, where f "
        "has no value; a smaller rate or `bounds` may keep the ball inside.",
        Ending.NO_GRADIENT: f"After {_steps(run.steps)} the ball is at {last}, where f has a "
        "value but no gradient, so there is no next step.",
        Ending.NO_STEP: f"After {_steps(run.steps)} the ball is at {last}, where the Hessian is "
        "singular or missing, so Newton's step does not exist.",
        Ending.NO_NUMBER: f"After {_steps(run.steps)} the ball is at {last}, where the step is "
        "0/0; set `eps` above 0.",
        Ending.STUCK: f"The ball is stuck on a kink at {last}: the derivative counts as 0 there, "
        "but f still falls to one side, so this is no minimum.",
    }[run.ending]


def judge(
    objective: Objective, settings: Settings, run: Trajectory, window: Array | None, prove: bool
) -> Verdict:
    """Without `prove`, nothing here waits for the window's analysis."""
    end, diverged = run.points[-1], run.ending.status == "diverged"
    basin = limit = outcome = None
    if prove and window is not None and not diverged:
        wells, (index,) = find_basins(objective, window, settings.bounds, end[None])
        basin = wells[index] if index >= 0 else None
    if diverged or run.ending is Ending.CYCLE or (prove and window is not None):
        middle = run.points[-(run.period or 1) :].mean(axis=0)
        limit = rate_limit(objective, run.points[0] if diverged else basin.at if basin else middle)

    if run.ending is Ending.CONVERGED:
        outcome = classify(objective, settings, end, window, prove)
        scope = "" if objective.examples else " in the window"
        if scope and settings.bounds is not None:
            scope += " and bounds"
        # Beside a proved minimum, its own place and value are the tidier numbers.
        exact = Well(end, run.values[-1], None)
        if basin and outcome.endswith("minimum") and np.allclose(end, basin.at, 1e-5, 1e-5):
            exact = basin
        message = (
            f"After {_steps(run.steps)} the ball settled at {place(exact.at)}, where f = "
            f"{exact.value + 0.0:.6g}, on {_OUTCOMES[outcome].format(scope=scope)}."
        )
    elif diverged:
        message = _divergence(objective, settings, run, limit)
    elif run.ending is Ending.CYCLE:
        message = _cycle(settings, run, limit, "at the minimum" if basin else "in the middle")
    elif run.ending is Ending.OUT_OF_STEPS:
        message = _unsettled(objective, settings, run, basin, limit)
    else:
        message = _interruption(run)
    if prove and not diverged and objective.convex_because() and settings.bounds is None:
        optimum = objective.optimum()
        if optimum and not optimum.exists:
            message = f"No run can end in a minimum. {optimum.reason}"
    return Verdict(outcome, basin, limit, message)
