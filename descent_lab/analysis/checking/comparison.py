"""Whether a program gives a student's points, within the digits that they show.

Rounding enters a right run in three ways. The points are rounded for printing. A hand calculation
goes on from its rounded points. And a rounded start, or float32, makes an error that a chaotic run
blows up, so that only each step from the student's own last point can be judged.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from descent_lab.analysis.checking.digits import SINGLE, Shown, as_shown
from descent_lab.analysis.checking.replay import Assignment, Program, Replay, Slope
from descent_lab.objective import Array
from descent_lab.optimizers.step import Integers

Flags = NDArray[np.bool_]

_PAIRS = 8
# A run that has amplified its rounding this much says less than its single steps do.
_AMPLIFIED = 10


@dataclass(frozen=True)
class Track:
    """A student's points, and the step at which each was recorded, counting from 0."""

    points: Array
    steps: Integers
    unsure_start: Array | float = 0.0  # the slack of a start that was worked out, and not shown
    step_error: float = 0.0  # relative, from float32 data or constants in a float64 run

    @cached_property
    def shown(self) -> Shown:
        return as_shown(self.points, given_rows=1)

    @cached_property
    def start_slack(self) -> Array:
        """A start that ends in many zeros was typed, and not rounded. But 0.000 may be 0.0001."""
        shown, start = self.shown, self.points[0]
        units = start / (2 * shown.slack[0]) / 10.0 ** np.arange(1, 5)[:, None]
        zeros = (np.abs(units - units.round()) < 1e-6).sum(axis=0)
        typed = zeros.all() and zeros[start != 0].sum() >= (1 if shown.digits < 3 else 4)
        exact = (shown.whole & (start % 1 == 0)) | (typed & (start != 0))
        return np.asarray(shown.slack[0] * ~exact + self.unsure_start)

    @cached_property
    def still(self) -> bool:
        return bool((self.points == self.points[0]).all())


@dataclass(frozen=True)
class Match:
    rows: int  # how many points are right, from the first
    expected: Array | None = None  # the next one, unless all are right

    @property
    def whole(self) -> bool:
        return self.expected is None


class Reading(Enum):
    EXACT = auto()  # one run from the first point
    ROUNDED_START = auto()  # runs from all that the first point may stand for
    STEPWISE = auto()  # each step from all that the point before may stand for
    BY_HAND = auto()  # each step from the point before, as it is written


@dataclass(frozen=True)
class Prediction:
    centre: Array
    spread: Array  # how far rounding may move it
    overflows: bool = False


@cache
def _sign_patterns(size: int) -> Array:
    """Seeded tables of signs: a row of zeros for the central copy, then opposite pairs."""
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (13, _PAIRS, size))
    corners = np.array(list(product([1.0, -1.0], repeat=min(size, 4))))[:_PAIRS]
    signs[0, : len(corners), :4] = corners
    # Rounding can push the same way for many steps, or swing with the ball.
    signs[1:, :2] = signs[0, :2]
    signs[1::2, 2] = -signs[0, 2]
    signs[::2, 2] = signs[0, 2]
    return np.concatenate([np.zeros((13, 1, size)), signs, -signs], axis=1)


def _signs(size: int, turn: int) -> Array:
    return np.asarray(_sign_patterns(size)[turn % 13])


def _spread(copies: Array) -> Array:
    """Unlimited where only some copies have a value, at the edge of f's domain."""
    gaps = np.abs(copies - copies[0]).max(axis=0)
    return np.where(np.isnan(gaps), np.inf * np.isfinite(copies).any(axis=0), gaps)


def predictions(
    assignment: Assignment, program: Program, track: Track, reading: Reading
) -> Iterator[Prediction]:
    """What each point after the first should be."""
    shown, size = track.shown, track.points.shape[1]
    copies = 1 if reading is Reading.EXACT else None
    slack = track.start_slack * (reading is not Reading.BY_HAND)
    replay = Replay(assignment, program, (track.points[0] + slack * _signs(size, 0))[:copies])
    # A gradient near zero is what is left of terms that cancel, and keeps their rounding.
    true = assignment.slope(track.points[:1])
    derived = program.derive(assignment.slope, track.points[:1])
    terms, is_computed = np.nan_to_num(np.abs(derived).max()), (derived != 0) | (true == 0)
    # The copies try every corner of a few coordinates, but only a sample of many, or of a past.
    sampled = size > 4 or (len(replay.state) > 0 and reading is not Reading.ROUNDED_START)
    margin = 3.0 if sampled else 1.2

    def blur(gradient: Array) -> Array:
        error = 4 * max(shown.epsilon, track.step_error) * (np.abs(gradient) + terms)
        if reading is Reading.BY_HAND:
            error = error + shown.rounding(gradient)
        return np.asarray(gradient + is_computed * error * _signs(size, replay.t + 5))

    for row in range(1, len(track.points)):
        while replay.t < track.steps[row]:
            if copies:
                replay.advance()
                continue
            replay.x *= 1 + 4 * shown.epsilon * _signs(size, replay.t)
            before = replay.x.copy()
            replay.advance(blur)
            if track.step_error:
                replay.x += 4 * track.step_error * (replay.x - before) * _signs(size, replay.t + 3)
        centre = replay.x[0].copy()
        spread = margin * _spread(replay.x) + 4 * shown.epsilon * np.abs(np.nan_to_num(centre))
        # The square of a number this large is beyond the student's floats.
        limit = 1e19 if shown.epsilon == SINGLE else 1e150
        large = not (np.abs([replay.x, replay.gradient]) < limit).all()
        yield Prediction(centre, spread, large)
        if reading in (Reading.STEPWISE, Reading.BY_HAND):
            slack = shown.reach[row] * (reading is Reading.STEPWISE)
            replay.x = track.points[row] + slack * _signs(size, row)


def _misses(point: Array, slack: Array, prediction: Prediction) -> Flags:
    gap = np.abs(point - prediction.centre)
    near = (gap <= 1.001 * slack + prediction.spread) | np.isinf(prediction.spread)
    return np.where(np.isfinite(point), ~near, not prediction.overflows)


def _follow(assignment: Assignment, program: Program, track: Track, reading: Reading) -> Match:
    shown, count = track.shown, len(track.points)
    # Some people cut digits off, and do not round.
    chops = reading in (Reading.EXACT, Reading.BY_HAND) and shown.digits >= 3 and not shown.whole
    rounded, chopped = None, None if chops else Match(0)
    for row, prediction in enumerate(predictions(assignment, program, track, reading), 1):
        point, slack = track.points[row], shown.slack[row]
        if reading is Reading.ROUNDED_START and not (prediction.spread <= _AMPLIFIED * slack).all():
            break
        if not rounded and _misses(point, shown.reach[row], prediction).any():
            rounded = Match(row, prediction.centre)
        # What is cut off is less than a whole unit.
        middle = point + 0.99 * slack * np.sign(prediction.centre)
        if not chopped and _misses(middle, 0.99 * slack, prediction).any():
            chopped = Match(row)
        if rounded and chopped:
            return rounded
        if not np.isfinite(point).all():
            break
    return Match(count)


def compare(assignment: Assignment, program: Program, track: Track) -> Match:
    """The longest that the program follows the points, however they were rounded."""
    best = _follow(assignment, program, track, Reading.EXACT)
    if best.whole or program.jumps:
        return best
    stepwise = _follow(assignment, program, track, Reading.STEPWISE)
    if stepwise.rows > best.rows:
        # Errors too small to see in one step must not add up over many.
        drifting = _follow(assignment, program, track, Reading.ROUNDED_START)
        best = max(best, min(stepwise, drifting, key=_rows), key=_rows)
    # By hand a run may stall on steps too small to write down, but not at a round start.
    if not best.whole and (track.shown.digits >= 3 or not track.still):
        best = max(best, _follow(assignment, program, track, Reading.BY_HAND), key=_rows)
    return best


def _rows(match: Match) -> int:
    return match.rows


def wrong_moves(assignment: Assignment, program: Program, track: Track) -> Flags:
    """For each step and coordinate, whether it is wrong given the student's own point before."""
    found = predictions(assignment, program, track, Reading.STEPWISE)
    rows = zip(track.points[1:], track.shown.reach[1:], found, strict=True)
    return np.array([_misses(*row) for row in rows])


def wrong_gradients(slope: Slope, points: Shown, gradients: Shown, rounded: bool) -> Flags:
    """For each entry, whether it differs from `slope`. The points may be `rounded` themselves."""
    count, size = gradients.values.shape
    places = points.values[:count]
    slack = points.slack[:count] * rounded + 2 * gradients.epsilon * np.abs(places)
    copies = np.array([slope(places + slack * signs) for signs in _signs(size, 0)])
    terms = np.abs(copies[0]) + np.nan_to_num(np.abs(copies[0, 0]).max())
    spread = (3.0 if size > 4 else 1.2) * _spread(copies) + 8 * gradients.epsilon * terms
    wrong = _misses(gradients.values, gradients.slack, Prediction(copies[0], spread))
    lost = ~np.isfinite(gradients.values) & ~(np.abs(copies[0]) < 1e38)
    return np.asarray(wrong & ~lost)
