"""Advice on a poor run. Each piece has been run, and is given only if it did better."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from descent_lab import limits, work
from descent_lab.analysis.numerals import count, number
from descent_lab.analysis.runs.causes import Cause
from descent_lab.analysis.runs.remedies import LAST_RESORTS, REMEDIES, Remedy, Trial
from descent_lab.analysis.runs.stationary import identify
from descent_lab.analysis.runs.verdict import Verdict
from descent_lab.errors import InvalidInput
from descent_lab.optimizers.runner import step_cost
from descent_lab.optimizers.settings import Settings
from descent_lab.optimizers.trajectory import Trajectory, descend
from descent_lab.problem import Problem

# In the unit of `work.claim`: what one remedy may spend on its trials.
_BUDGET = 1.5e9
# Ends are equally low when they differ by less than this share of the fall from the start.
_TIE = 1e-6


@dataclass(frozen=True)
class _Tried:
    trial: Trial
    run: Trajectory
    height: float
    settles: bool  # and not on a saddle or a maximum


def _height(run: Trajectory) -> float:
    """A ball that still bounces is judged by the worst of its last steps, not by a lucky one."""
    if run.ending.status in ("diverged", "undefined"):
        return np.inf
    last = 1 if run.ending.status == "converged" else 1 + min(7, len(run.values) // 50)
    return float(run.values[-last:].max())


def _cost(trial: Trial) -> float:
    return trial.settings.steps * step_cost(trial.problem.objective, trial.settings)


def _try(trial: Trial, ball: int) -> _Tried | None:
    try:
        run = descend(trial.problem, trial.settings, trial.start, ball)
    except InvalidInput:  # A start with no value, or a reply past its limit.
        return None
    settles = run.ending.status == "converged"
    rest = identify(trial.problem, run.points[-1], None, prove=False) if settles else None
    if rest and rest.kind != "minimum":
        return None
    return _Tried(trial, run, _height(run), settles)


@dataclass(frozen=True)
class _Standard:
    """What a trial must do to count as better than the run in hand."""

    run: Trajectory
    verdict: Verdict

    @property
    def bar(self) -> float:
        """A ball that fell away or flew off must at least get below its start."""
        own, start = _height(self.run), float(self.run.values[0])
        return start if self.verdict.cause is Cause.MISSED_MINIMUM else min(own, start)

    def tie(self, height: float) -> float:
        return _TIE * abs(float(self.run.values[0]) - height) + 1e-14 * abs(height)

    def is_met(self, tried: _Tried) -> bool:
        bar, well = self.bar, self.verdict.minimum
        if not np.isfinite(tried.height):
            return False
        if self.verdict.cause is Cause.NO_MINIMUM:  # The loss is another one.
            return bool(tried.height < tried.run.values[0])
        if self.verdict.cause is Cause.MISSED_MINIMUM and well and not tried.settles:
            return bool(abs(tried.height - well.value) < (bar - well.value) / 10)
        if tried.settles and self.run.ending.status != "converged":
            return tried.height <= bar + self.tie(bar)
        # It closes half of the gap to the minimum, or makes a tenth more headway.
        needed = (bar - well.value) / 2 if well else abs(self.run.values[0] - bar) / 10
        return bool(tried.height < bar - max(needed, 1e-13 * abs(bar)))

    def order(self, found: list[_Tried]) -> list[_Tried]:
        """The lowest first. Among equals one that settles, and then the mildest change."""
        lowest = min((tried.height for tried in found), default=0.0)
        equal = lowest + self.tie(lowest)
        return sorted(found, key=lambda tried: (max(tried.height, equal), not tried.settles))


def _best(remedy: Remedy, original: Trial, standard: _Standard, ball: int) -> _Tried | None:
    found: list[_Tried] = []
    budget = max(_BUDGET, 3 * _cost(original))
    for trial in remedy(original):
        # Advice must never cost a request its answer.
        if _cost(trial) > min(budget, (limits.WORK - work.job().claimed) / 4):
            continue
        tried = _try(trial, ball)
        budget -= _cost(trial) * (tried.run.steps / (trial.settings.steps or 1) if tried else 1)
        if tried and standard.is_met(tried):
            found.append(tried)
            if tried.settles:  # The trials come mildest first.
                return tried
    return standard.order(found)[0] if found else None


def _describe(tried: _Tried) -> dict[str, Any]:
    run, trial = tried.run, tried.trial
    value = float(run.values[-1])
    height = f"{'a loss of' if trial.problem.objective.examples else 'f ='} {number(value, 4)}"
    ending = f"settles after {count(run.arrival, 'step')}" if tried.settles else "ends"
    return {
        "change": trial.change,
        "status": run.ending.status,
        "value": value,
        "title": trial.title,
        "text": f"{trial.title}: {trial.why}, and the run {ending} at {height}.",
    }


def advise(
    problem: Problem, settings: Settings, run: Trajectory, verdict: Verdict, ball: int
) -> list[dict[str, Any]]:
    """Best first. Empty for a run that needs none, and where nothing that was tried helps."""
    if verdict.cause is None or not (remedies := REMEDIES[verdict.cause]):
        return []
    original, standard = Trial(problem, settings, run.points[0], {}), _Standard(run, verdict)
    found = [tried for remedy in remedies if (tried := _best(remedy, original, standard, ball))]
    if not found and verdict.cause is not Cause.NO_MINIMUM:
        others = (remedy for remedy in LAST_RESORTS if remedy not in remedies)
        first = next(filter(None, (_best(one, original, standard, ball) for one in others)), None)
        found = [first] if first else []
    return [_describe(tried) for tried in standard.order(found)]
