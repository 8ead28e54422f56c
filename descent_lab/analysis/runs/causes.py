"""Why a ball did not settle. Each cause rests on something measured along its path."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from descent_lab import work
from descent_lab.analysis.local_shape import hessian_at
from descent_lab.analysis.runs.motion import Motion, jitters, late_motion
from descent_lab.analysis.runs.scaling import RawFeature, raw_feature
from descent_lab.objective import Array
from descent_lab.optimizers.settings import Settings
from descent_lab.optimizers.trajectory import Ending, Trajectory
from descent_lab.problem import Problem

# Plain descent at its best rate needs about so many steps for each unit of the condition number.
_STEPS_PER_CONDITION = 20


class Cause(Enum):
    """The first word is the reply's `cause`."""

    ZERO_RATE = "rate", "the rate is 0"
    ABOVE_LIMIT = "rate", "the rate is above the minimum's stable rate"
    OVERSHOOT = "rate", "steps end on the far slope"
    MISSED_MINIMUM = "rate", "it fell away, though a minimum lies downhill from the start"
    UNDAMPED = "momentum", "no rate is stable with this momentum"
    SWINGING = "momentum", "the velocity carries the ball uphill"
    KINK = "kink", "steps cross the floor of a kinked valley"
    STUCK_ON_KINK = "kink", "the derivative counts as 0 on a slope"
    NOISE = "noise", "a random gradient shakes the ball"
    SCALING = "scaling", "raw features make a narrow valley"
    VALLEY = "conditioning", "f curves far more across the path than along it"
    DECAYED = "schedule", "the schedule cut the rate too soon"
    ROLLING = "steps", "nothing stands in the way"
    NO_MINIMUM = "no_minimum", "none was found downhill"
    HELD_BY_DECAY = "weight_decay", "weight decay balances the gradient"
    NEVER_STOPS = "tolerance", "at rest, with early stopping off"
    STOPPED_SHORT = "tolerance", "within the tolerance, but at no stationary point"
    FLAT = "flat", "the gradient is 0, and no minimum is shown"
    NOT_A_MINIMUM = "start", "at rest on a saddle or a maximum"
    NO_GRADIENT = "start", "the ball is on a point with no gradient"
    LEFT_DOMAIN = "domain", "the next point has no value"
    CLIMBING = "optimizer", "Newton's direction points uphill"
    NO_STEP = "optimizer", "the Hessian is singular"
    NO_NUMBER = "optimizer", "the update divides zero by zero"

    @property
    def word(self) -> str:
        return self.value[0]


@dataclass(frozen=True)
class Diagnosis:
    """A cause, with the evidence that its sentence quotes."""

    cause: Cause
    kink: Array | None = None
    ratio: float | None = None  # of the curvatures across and along a valley
    feature: RawFeature | None = None


# Endings that are their own cause.
INTERRUPTIONS = {
    Ending.NO_VALUE: Cause.LEFT_DOMAIN,
    Ending.NO_GRADIENT: Cause.NO_GRADIENT,
    Ending.NO_STEP: Cause.NO_STEP,
    Ending.NO_NUMBER: Cause.NO_NUMBER,
    Ending.STUCK: Cause.STUCK_ON_KINK,
}


def _kink_between(problem: Problem, first: Array, second: Array) -> Array | None:
    """The floor of a valley that a step crosses, if most of the slope changes right there."""
    objective, move = problem.objective, second - first
    work.claim(12 * 17 * objective.cost)
    low, high, whole = 0.0, 1.0, None
    for _ in range(12):
        shares = np.linspace(low, high, 17)
        slopes = objective.gradients(first + np.outer(shares, move))[1] @ move
        falling, rising = np.flatnonzero(slopes < 0), np.flatnonzero(slopes > 0)
        if not len(falling) or not len(after := rising[rising > falling[0]]):
            return None
        before = falling[falling < after[0]][-1]
        whole = whole or slopes[after[-1]] - slopes[falling[0]]
        if slopes[after[0]] - slopes[before] < whole / 4:
            return None
        low, high = shares[before], shares[after[0]]
    floor: Array = first + (low + high) / 2 * move
    floor[np.abs(floor) < 1e-9 * np.abs(move).max()] = 0
    return floor if objective.kinked_near(floor) else None


def _kink_crossed(problem: Problem, points: Array) -> Array | None:
    for step in range(1, min(len(points), 7)):
        kink = _kink_between(problem, points[-step - 1], points[-step])
        if kink is not None:
            return kink
    return None


def _valley_ratio(problem: Problem, run: Trajectory) -> float | None:
    """How many times more f curves in its steepest direction than along the way down."""
    end = run.points[-1]
    free = ~problem.feasible.holds(end, run.gradients[-1])
    hessian = hessian_at(problem.objective, end) if free.sum() > 1 else None
    if hessian is None:
        return None
    hessian = hessian[np.ix_(free, free)]
    # Two steps, because a zigzag goes across the valley at each.
    way = (end - run.points[max(0, run.steps - 2)])[free]
    way = way / (np.abs(way).max() or 1)
    along = float(way @ hessian @ way / (way @ way or 1))
    return float(np.linalg.eigvalsh(hessian)[-1]) / abs(along) if along else None


def _why_unsteady(
    problem: Problem, settings: Settings, run: Trajectory, motion: Motion
) -> Diagnosis:
    if not motion.growing and (kink := _kink_crossed(problem, run.points)) is not None:
        return Diagnosis(Cause.KINK, kink=kink)
    if motion.climbs and settings.optimizer.uses_hessian:
        return Diagnosis(Cause.CLIMBING)
    swings = motion.climbs and not motion.reverses and (motion.shrinking or settings.momentum >= 1)
    return Diagnosis(Cause.SWINGING if settings.momentum and swings else Cause.OVERSHOOT)


def _why_slow(problem: Problem, settings: Settings, run: Trajectory) -> Diagnosis:
    if nearly_at_rest(problem, run):
        return Diagnosis(Cause.ROLLING)
    if settings.last_rate < settings.learning_rate / 10:
        return Diagnosis(Cause.DECAYED)
    ratio = None if settings.optimizer.matrix else _valley_ratio(problem, run)
    if ratio and max(20, settings.steps / _STEPS_PER_CONDITION) < ratio < 1e15:
        return Diagnosis(Cause.VALLEY, ratio=ratio)
    return Diagnosis(Cause.ROLLING)


def _scaling(problem: Problem, settings: Settings) -> Diagnosis | None:
    # Newton's method and BFGS undo any scaling by themselves.
    narrow = max(20, settings.steps / _STEPS_PER_CONDITION)
    feature = None if settings.optimizer.matrix else raw_feature(problem.objective, narrow)
    return Diagnosis(Cause.SCALING, feature=feature) if feature else None


def diagnose(
    problem: Problem, settings: Settings, run: Trajectory, limit: float | None, far: bool
) -> Diagnosis:
    """For a run that used all its steps, or flew off with f rising.

    `limit` is the stable rate at the minimum in question. `far` means that f is well above it.
    """
    objective = problem.objective
    if run.steps and settings.learning_rate == 0:
        return Diagnosis(Cause.ZERO_RATE)
    if limit is not None and settings.learning_rate >= limit:
        return Diagnosis(Cause.ABOVE_LIMIT if limit else Cause.UNDAMPED)
    diverged = run.ending.status == "diverged"
    if settings.noise or settings.batch(objective):
        if diverged:
            return Diagnosis(Cause.OVERSHOOT)
        if far and (scaling := _scaling(problem, settings)):
            return scaling
        if jitters(run.values):
            return Diagnosis(Cause.NOISE)
        return _why_slow(problem, settings, run)
    motion = late_motion(settings, run.points, run.gradients)
    if motion.still and not diverged:
        if settings.decay and motion.balanced:
            return Diagnosis(Cause.HELD_BY_DECAY)
        if settings.tolerance == 0 and nearly_at_rest(problem, run):
            return Diagnosis(Cause.NEVER_STOPS)
    elif diverged or run.ending is Ending.CYCLE or motion.unsteady:
        return _why_unsteady(problem, settings, run, motion)
    arrived = not far and nearly_at_rest(problem, run)
    return (None if arrived else _scaling(problem, settings)) or _why_slow(problem, settings, run)


def nearly_at_rest(problem: Problem, run: Trajectory) -> bool:
    """Both the gradient and the step are tiny, in themselves and beside the first."""
    if run.steps < 2:
        return False
    ends = problem.feasible.residual(run.points[[0, -1]], run.gradients[[0, -1]])
    slopes = np.abs(ends).max(axis=1)
    strides = np.abs(run.points[[1, -1]] - run.points[[0, -2]]).max(axis=1)
    return all(last <= 1e-3 * min(first, 1) for first, last in (slopes, strides))
