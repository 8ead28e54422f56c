"""Tries programs on a student's numbers, and records which of them reproduce all of those."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Literal

import numpy as np

from descent_lab.analysis.checking.comparison import (
    Flags,
    Track,
    compare,
    wrong_gradients,
    wrong_moves,
)
from descent_lab.analysis.checking.digits import MOST_DIGITS, SINGLE, Shown
from descent_lab.analysis.checking.factors import moves, ratios, usual_factors
from descent_lab.analysis.checking.gradient_mistakes import gradient_mistakes, one_partial, scaled
from descent_lab.analysis.checking.mistakes import (
    Mistake,
    integer_mistakes,
    update_mistakes,
    with_rate_times,
)
from descent_lab.analysis.checking.replay import Assignment, Program, Replay
from descent_lab.analysis.numerals import number
from descent_lab.objective import Array

Fits = Callable[[Mistake], bool]

# A step or two of some other method often fits by chance.
_LAST_RESORTS = ("optimizer", "options", "schedule")


@dataclass(frozen=True)
class Finding:
    about: Literal["points", "gradients"]
    agrees: bool | None
    row: int | None = None  # the first that is wrong
    expected: Array | None = None
    # All that reproduce every number. Where the numbers agree, their digits allow these too.
    mistakes: tuple[Mistake, ...] = ()
    # Observed where nothing reproduces them: the one coordinate that keeps going wrong,
    only_axis: int | None = None
    # or that every later step is right, given the wrong point.
    recovers: bool = False
    notes: tuple[str, ...] = ()

    @property
    def diagnosis(self) -> str | None:
        if self.agrees is not False:
            return None
        if self.mistakes:
            return self.mistakes[0].diagnosis
        return "unknown" if self.only_axis is None else "partial"


def _reproducing(families: Iterable[Iterable[Mistake]], fits: Fits) -> tuple[Mistake, ...]:
    """The first that fits of each family. A fair variant leads, so that it is never accused."""
    found = (next(filter(fits, family), None) for family in families)
    distinct: dict[str, Mistake] = {}
    for mistake in filter(None, found):
        distinct.setdefault(mistake.diagnosis, mistake)
    return tuple(sorted(distinct.values(), key=lambda mistake: not mistake.legitimate))


def _only_axis(wrong: Flags) -> int | None:
    axes = np.flatnonzero(wrong.any(axis=0))
    return int(axes[0]) if len(axes) == 1 and wrong.shape[1] > 1 else None


def _partial_guesses(
    assignment: Assignment, right: Program, axis: int, theirs: Array, ours: Array, slack: Array
) -> Iterator[Mistake]:
    fitted = ratios(theirs[:, axis], ours[:, axis], slack[:, axis])
    for factor in (-1.0, 0.0, *usual_factors(assignment), *fitted):
        yield one_partial(assignment.objective, right, axis, factor)


def check_gradients(
    assignment: Assignment, points: Shown, gradients: Shown, of_run: bool
) -> Finding:
    right = Program(assignment.settings, assignment.problem.feasible)
    wrong = _gradient_errors(assignment, right, points, gradients, of_run)
    if not wrong.any():
        return Finding("gradients", agrees=True)
    theirs, slack = gradients.values, gradients.slack
    true, axis = assignment.slope(points.values[: len(theirs)]), _only_axis(wrong)
    # A factor near 1 could pass the right coordinates off as rounding.
    factors = [*usual_factors(assignment), *(ratios(theirs, true, slack) if axis is None else [])]
    families: list[Iterable[Mistake]] = [
        (scaled(assignment, right, factor) for factor in (-1.0, *factors)),
        *([mistake] for mistake in gradient_mistakes(assignment, right)),
    ]
    if axis is not None:
        gaps = (theirs - true)[:, axis]
        offsets = ratios(gaps, np.ones_like(gaps), slack[:, axis])
        shifted = (one_partial(assignment.objective, right, axis, 1.0, gap) for gap in offsets)
        families.append(
            chain(_partial_guesses(assignment, right, axis, theirs, true, slack), shifted)
        )

    def fits(mistake: Mistake) -> bool:
        return not _gradient_errors(assignment, mistake.program, points, gradients, of_run).any()

    row = int(wrong.any(axis=1).argmax())
    return Finding("gradients", False, row, true[row], _reproducing(families, fits), axis)


def _gradient_errors(
    assignment: Assignment, program: Program, points: Shown, gradients: Shown, of_run: bool
) -> Flags:
    # Points that were chosen for testing a gradient are short and exact.
    rounded = not points.whole and (of_run or points.digits >= 3)
    return wrong_gradients(partial(program.derive, assignment.slope), points, gradients, rounded)


def _reproduces(assignment: Assignment, track: Track, mistake: Mistake) -> bool:
    return compare(assignment, mistake.program, track).whole


def _wrong_rate(right: Program, factor: float) -> Mistake:
    rate = right.settings.learning_rate
    cause = f"the learning rate is {number(factor * rate)}, and not {number(rate)}"
    return Mistake("learning_rate", cause, with_rate_times(right, factor))


def _plain_mistakes(assignment: Assignment, right: Program, track: Track) -> Iterator[Mistake]:
    """Those with no constant to guess."""
    yield from update_mistakes(assignment, right)
    if not right.settings.optimizer.probes:
        yield from gradient_mistakes(assignment, right)
    if (track.points[0] % 1 == 0).all():
        yield from integer_mistakes(right)


def _constant_factors(
    assignment: Assignment, right: Program, factors: list[float]
) -> list[Iterable[Mistake]]:
    optimizer = right.settings.optimizer
    rates = (_wrong_rate(right, factor) for factor in factors)
    if not optimizer.probes:
        # An adaptive method hardly feels the gradient's size, so a fit says nothing about it.
        sizes = factors if optimizer.scales_gradient else usual_factors(assignment)
        return [(scaled(assignment, right, factor) for factor in sizes), rates]
    # Its probes see the true gradient, so the factor goes on the rate, to the same effect.
    scales = (
        replace(scaled(assignment, right, factor), program=with_rate_times(right, factor))
        for factor in factors
    )
    return [scales, rates] if optimizer.scales_gradient else [rates]


def check_points(assignment: Assignment, track: Track, gradients: Shown | None = None) -> Finding:
    """For a run with nothing random in it. `gradients` tell some mistakes apart."""
    right = Program(assignment.settings, assignment.problem.feasible)
    reproduces = partial(_reproduces, assignment, track)
    match = compare(assignment, right, track)
    if match.whole:
        uphill = [next(update_mistakes(assignment, right))]
        moving = track.shown.digits < 8 and assignment.slope(track.points[:1]).any()
        return Finding("points", True, mistakes=_reproducing([uphill] * bool(moving), reproduces))

    def fits(mistake: Mistake) -> bool:
        program = mistake.program
        # Such a program takes its gradients elsewhere than at the points.
        elsewhere = program.turns or program.feed is not right.feed
        if gradients is None or elsewhere:
            return reproduces(mistake)
        if not reproduces(mistake):
            return False
        return not _gradient_errors(assignment, program, track.shown, gradients, True).any()

    measured = moves(assignment, right, track)
    factors = [c for c in (*usual_factors(assignment), *ratios(*measured)) if abs(c) != 1]
    families: list[Iterable[Mistake]] = [[m] for m in _plain_mistakes(assignment, right, track)]
    if gradients is not None:
        families.append([scaled(assignment, right, -1.0)])
    mistakes = _reproducing(families, fits)
    # A difference in the eighth digit is a mistake only if it is reproduced to the twelfth.
    certain = track.shown.digits == MOST_DIGITS and any(m.diagnosis != "options" for m in mistakes)
    if not certain and compare(assignment, right, replace(track, step_error=SINGLE)).whole:
        note = "The steps agree to about 6 digits, as with float32 or a numerical gradient."
        return Finding("points", True, notes=(note,))
    if any(mistake.diagnosis not in _LAST_RESORTS for mistake in mistakes):
        # Beside an exact explanation, a fitted constant is only that explanation blurred.
        factors = usual_factors(assignment)
    mistakes += _reproducing(_constant_factors(assignment, right, factors), fits)
    wrong = wrong_moves(assignment, right, track)
    axis, bad_rows = _only_axis(wrong), np.flatnonzero(wrong.any(axis=1))
    if axis is not None and not right.settings.optimizer.probes:
        guesses = _partial_guesses(assignment, right, axis, *measured)
        mistakes += _reproducing([islice(guesses, 1 if mistakes else None)], fits)
    mistakes = tuple(sorted(mistakes, key=lambda mistake: mistake.diagnosis in _LAST_RESORTS))
    # One slip spoils a step or two. A wrong formula spoils step after step.
    persistent = len(bad_rows) >= 3 or len(bad_rows) == len(wrong) == 2
    recovers = list(bad_rows) == [match.rows - 1] and match.rows < len(wrong)
    only_axis = axis if persistent else None
    return Finding("points", False, match.rows, match.expected, mistakes, only_axis, recovers)


def check_random_points(assignment: Assignment, track: Track, used: Shown | None) -> Finding:
    """Other random numbers give another run, so a run that we cannot replay is not wrong."""
    settings, ways = assignment.settings, []
    if used is not None and track.steps[-1] == len(track.points) - 1:

        def feed(run: Replay) -> Array:
            # Each copy gets another of the numbers that the shown gradient may stand for.
            copies = np.resize([0.0, 1.0, -1.0], len(run.x))[:, None]
            return np.asarray(used.values[run.t - 1] + copies * used.slack[run.t - 1])

        note = "The steps were replayed with your own random gradients, which were not checked."
        ways.append((Program(settings, assignment.problem.feasible, feed=feed), note))
    ways.append(
        (
            Program(settings, assignment.problem.feasible, "seed"),
            "The run was replayed with the draws of `seed`.",
        )
    )
    if settings.batch(assignment.objective):
        note = "The run was replayed with the examples in their order, unshuffled."
        ways.append((Program(settings, assignment.problem.feasible, "in_order"), note))
    note = "The run was replayed with true gradients: nothing in your points is random."
    ways.append((Program(settings, assignment.problem.feasible), note))

    matches = [compare(assignment, program, track) for program, _ in ways]
    for match, (_, note) in zip(matches, ways, strict=True):
        if match.whole:
            return Finding("points", True, notes=(note,))
    # A few short numbers could match a wrong program by chance.
    if len(track.points) > 3 and track.shown.digits >= 3:
        for match, (right, note) in zip(matches, ways, strict=True):
            families: list[Iterable[Mistake]] = [
                [mistake]
                for mistake in update_mistakes(assignment, right)
                if mistake.diagnosis in ("sign", "bias_correction", "variant", "state_reset")
            ]
            families += _constant_factors(assignment, right, usual_factors(assignment))
            if mistakes := _reproducing(families, partial(_reproduces, assignment, track)):
                return Finding("points", False, match.rows, match.expected, mistakes, notes=(note,))
    # Many digits leave no room for chance. PyTorch calls plain descent SGD.
    if len(track.points) > 2 and track.shown.digits >= 8:
        plain = check_points(assignment, track)
        if plain.mistakes or plain.agrees:
            return replace(plain, notes=(*plain.notes, ways[-1][1]))
    return Finding("points", None)
