"""For each cause of a poor run, the changes that are worth a try. `advice` runs them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from descent_lab.analysis.numerals import count, place
from descent_lab.analysis.runs.causes import Cause
from descent_lab.analysis.runs.scaling import raw_feature, standardized
from descent_lab.analysis.runs.stationary import size_of
from descent_lab.limits import STEPS
from descent_lab.models.model import Model
from descent_lab.objective import Array
from descent_lab.optimizers.default_rate import default_learning_rate
from descent_lab.optimizers.registry import OPTIMIZERS, RANDOMNESS
from descent_lab.optimizers.settings import Settings
from descent_lab.problem import Problem

# Newton's method arrives in so many steps or never.
_NEWTON_STEPS = 100


@dataclass(frozen=True)
class Trial:
    """A run to try, with the request fields that ask for it and the words for them."""

    problem: Problem
    settings: Settings
    start: Array
    change: dict[str, Any]
    title: str = ""
    why: str = ""

    def changed(self, title: str, why: str, **fields: Any) -> "Trial":
        """Changes fields of the settings. The rate is always stated, since a default would move."""
        change = {"learning_rate": self.settings.learning_rate} | self.change | fields
        if "options" in fields:
            fields["options"] = {**self.settings.options, **fields["options"]}
        if "optimizer" in fields:
            fields["optimizer"] = OPTIMIZERS[fields["optimizer"]]
        return Trial(self.problem, replace(self.settings, **fields), self.start, change, title, why)

    def started_at(self, start: Array) -> "Trial":
        return replace(self, start=start, change=self.change | {"start": start.tolist()})

    def retuned(self) -> Iterator["Trial"]:
        """At its default rate, then at some around it."""
        for rate in self.usual_rates:
            yield self.changed(f"{self.title}, at a rate of {rate:g}", self.why, learning_rate=rate)

    @cached_property
    def usual_rates(self) -> list[float]:
        default = default_learning_rate(self.problem, self.settings, self.start[None])
        return [default, *_rates_beyond(default, 1, 3), *_rates_beyond(default, -1, 2)]


Remedy = Callable[[Trial], Iterator[Trial]]


def _rates_beyond(rate: float, direction: int, how_many: int) -> list[float]:
    """The next of 1, 2 and 5 times a power of ten, upward or downward."""
    power = math.floor(math.log10(min(max(rate, 1e-280), 1e280)))
    rates = [float(f"{digit}e{power + k}") for k in range(-9, 10) for digit in (1, 2, 5)]
    return [one for one in rates[::direction] if (one - rate) * direction > 0][:how_many]


def lower_rate(run: Trial) -> Iterator[Trial]:
    own = run.settings.learning_rate
    rates = {*_rates_beyond(own, -1, 9), *run.usual_rates}
    for rate in sorted((rate for rate in rates if rate < own), reverse=True):
        yield run.changed(
            f"Lower the rate to {rate:g}", "the steps are shorter", learning_rate=rate
        )


def higher_rate(run: Trial) -> Iterator[Trial]:
    own = run.settings.learning_rate
    rates = {*(_rates_beyond(own, 1, 15) if own else []), *run.usual_rates}
    for rate in sorted(rate for rate in rates if rate > own):
        yield run.changed(f"Raise the rate to {rate:g}", "the steps are longer", learning_rate=rate)


def more_steps(run: Trial) -> Iterator[Trial]:
    own = run.settings.steps
    for steps in sorted({min(STEPS, max(100, own * factor)) for factor in (3, 10, 100)} - {own}):
        yield run.changed(f"Allow {count(steps, 'step')}", "it has more time", steps=steps)


def decaying_rate(run: Trial) -> Iterator[Trial]:
    why = "the steps then shrink even where the gradient does not"
    if run.settings.schedule != "cosine":
        yield run.changed("Let the rate decay along a cosine", why, schedule="cosine")
    if run.settings.schedule != "inverse":
        yield run.changed("Let the rate decay as η / (t + 1)", why, schedule="inverse")


def constant_rate(run: Trial) -> Iterator[Trial]:
    if run.settings.schedule != "constant":
        yield run.changed("Keep the rate constant", "the steps stay long", schedule="constant")


def less_momentum(run: Trial) -> Iterator[Trial]:
    option, why = run.settings.optimizer.momentum_option, "the ball loses its speed sooner"
    calmer = [
        run.changed(f"Lower the momentum to {momentum:g}", why, options={option: momentum})
        for momentum in (0.9, 0.8, 0.5, 0.0)
        if momentum < run.settings.momentum
    ]
    yield from calmer
    for trial in calmer:
        yield next(trial.retuned())


def true_gradient(run: Trial) -> Iterator[Trial]:
    examples, why = run.problem.objective.examples, "the gradient is then exact"
    exact: dict[str, Any] = {"noise": 0.0} if run.settings.noise else {}
    if run.settings.batch(run.problem.objective):
        yield run.changed("Use all the examples in each step", why, batch_size=examples, **exact)
    elif exact:
        yield run.changed("Turn the noise off", why, **exact)


def standardise(run: Trial) -> Iterator[Trial]:
    model = run.problem.objective
    # Bounds and a penalty on the weights would mean something else in other units.
    if not isinstance(model, Model) or run.problem.feasible.restricts or not raw_feature(model, 10):
        return
    scaled = standardized(model)
    trial = Trial(
        Problem.of(scaled),
        run.settings,
        run.start,
        {"function": {"standardize": True}},
        "Standardise the features",
        "the valley becomes rounder",
    )
    fresh = scaled.suggested_start()
    yield from (trial if (fresh == run.start).all() else trial.started_at(fresh)).retuned()


def _switch(run: Trial, name: str, why: str, **fields: Any) -> Trial | None:
    """None where the request holds something that the other optimizer would refuse."""
    settings, other = run.settings, OPTIMIZERS[name]
    given = [field for field in RANDOMNESS if getattr(settings, field)]
    given += ["bounds"] * run.problem.feasible.restricts
    fits = set(given) <= set(other.takes) and set(settings.options) <= set(other.defaults)
    # Its randomness may be the old optimizer's default, which the request does not hold.
    kept = {field: getattr(settings, field) for field in given if field != "bounds"}
    if not fits or other is settings.optimizer:
        return None
    return run.changed(f"Switch to {other.title}", why, optimizer=name, **kept, **fields)


def add_momentum(run: Trial) -> Iterator[Trial]:
    trial = _switch(run, "momentum", "speed builds up along the valley")
    if trial and not run.settings.momentum:
        yield from trial.retuned()


def use_curvature(run: Trial) -> Iterator[Trial]:
    why, few = "it fits each step to the curvature", min(run.settings.steps, _NEWTON_STEPS)
    whole: dict[str, Any] = {"learning_rate": 1.0}
    trials = _switch(run, "newton", why, steps=few, **whole), _switch(run, "bfgs", why, **whole)
    yield from filter(None, trials)


def search_the_line(run: Trial) -> Iterator[Trial]:
    why = "it shortens each step until f falls"
    yield from filter(None, [_switch(run, "line_search", why, learning_rate=1.0)])


def move_the_start(run: Trial) -> Iterator[Trial]:
    size = 10.0 ** math.floor(math.log10(size_of(run.start)))
    leaning = 1 + np.arange(len(run.start)) % 3
    for share in (0.1, -0.1, 0.5, -0.5):
        moved = np.array([float(f"{x:.6g}") for x in run.start + share * size * leaning])
        start = run.problem.feasible.project(moved)
        if (start != run.start).any():
            yield run.changed(f"Start from {place(start)}", "it takes another way").started_at(
                start
            )


def no_weight_decay(run: Trial) -> Iterator[Trial]:
    if run.settings.decay:
        why = "nothing then pulls the ball toward 0"
        yield run.changed("Turn weight decay off", why, options={"weight_decay": 0.0})


def usual_epsilon(run: Trial) -> Iterator[Trial]:
    if eps := run.settings.optimizer.options.get("eps"):
        yield run.changed(f"Set `eps` to {eps:g}", "no step divides by 0", options={"eps": eps})


def stricter_tolerance(run: Trial) -> Iterator[Trial]:
    why = "it does not stop so soon"
    tolerance = 1e-8 if run.settings.tolerance > 1e-8 else run.settings.tolerance * 1e-8
    stricter = run.changed(f"Lower the tolerance to {tolerance:g}", why, tolerance=tolerance)
    yield stricter
    yield from stricter.retuned()


def add_penalty(run: Trial) -> Iterator[Trial]:
    model = run.problem.objective
    if isinstance(model, Model) and not model.config.l2:
        penalised = type(model)(replace(model.config, l2=0.01), model.data)
        problem, change = replace(run.problem, objective=penalised), {"function": {"l2": 0.01}}
        title, why = "Add an L2 penalty of 0.01", "large weights then cost something"
        yield from Trial(problem, run.settings, run.start, change, title, why).retuned()


_FOR_A_HIGH_RATE = (lower_rate, standardise)
_FOR_A_SLOW_RUN = (higher_rate, more_steps)

REMEDIES: dict[Cause, tuple[Remedy, ...]] = {
    Cause.ZERO_RATE: (higher_rate,),
    Cause.ABOVE_LIMIT: _FOR_A_HIGH_RATE,
    Cause.OVERSHOOT: (*_FOR_A_HIGH_RATE, decaying_rate),
    Cause.MISSED_MINIMUM: (lower_rate, less_momentum),
    Cause.UNDAMPED: (less_momentum,),
    Cause.SWINGING: (less_momentum, more_steps),
    Cause.KINK: (decaying_rate,),
    Cause.STUCK_ON_KINK: (move_the_start,),
    Cause.NOISE: (decaying_rate, true_gradient),
    Cause.SCALING: (standardise, use_curvature),
    Cause.VALLEY: (add_momentum, use_curvature, more_steps),
    Cause.DECAYED: (constant_rate, higher_rate),
    Cause.ROLLING: _FOR_A_SLOW_RUN,
    Cause.NO_MINIMUM: (add_penalty,),
    Cause.HELD_BY_DECAY: (no_weight_decay,),
    Cause.NEVER_STOPS: (),
    Cause.STOPPED_SHORT: (stricter_tolerance, higher_rate, lower_rate),
    Cause.FLAT: (move_the_start,),
    Cause.NOT_A_MINIMUM: (move_the_start,),
    Cause.NO_GRADIENT: (move_the_start, lower_rate),
    Cause.LEFT_DOMAIN: (lower_rate, search_the_line),
    Cause.CLIMBING: (search_the_line,),
    Cause.NO_STEP: (search_the_line, move_the_start),
    Cause.NO_NUMBER: (usual_epsilon,),
}

# For when a cause's own remedies do not help.
LAST_RESORTS = (lower_rate, higher_rate, less_momentum, search_the_line, use_curvature, more_steps)
