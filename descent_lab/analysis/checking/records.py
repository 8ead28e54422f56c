"""Mistakes in recording a run, whose steps may all be right: a lost start, or one shared array."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from descent_lab.analysis.checking.comparison import Track, compare
from descent_lab.analysis.checking.diagnosis import Finding
from descent_lab.analysis.checking.mistakes import Mistake
from descent_lab.analysis.checking.replay import Assignment, Program, Replay
from descent_lab.analysis.numerals import place
from descent_lab.objective import Array

_ALIASED = "the list holds the same array every time (append a copy of it)"
_LEFT_OUT = "the steps are right but the start is left out of the list"
_BACKWARD_ROUNDS = 60


def check_record(
    assignment: Assignment, track: Track, start: Array | None, check: Callable[[Track], Finding]
) -> Finding:
    """Run `check` on the points, and on what they would be if they had been recorded rightly."""
    right, points = Program(assignment.settings, assignment.problem.feasible, "seed"), track.points

    def follows(rows: list[Array], steps: list[int]) -> bool:
        return compare(assignment, right, Track(np.array(rows), np.array(steps))).whole

    def blame(finding: Finding, diagnosis: str, cause: str) -> Finding:
        return replace(finding, mistakes=(Mistake(diagnosis, cause, right),), only_axis=None)

    last = int(track.steps[-1])
    if start is not None and (np.abs(points[0] - start) > 2 * track.shown.slack[0]).any():
        elsewhere = Finding("points", False, 0, start)
        if track.still and any(follows([start, points[0]], [0, n]) for n in (last, last + 1)):
            return blame(elsewhere, "aliased", _ALIASED)
        restored = check(_after(start, track))
        if restored.agrees:
            return blame(elsewhere, "start_left_out", _LEFT_OUT)
        if restored.mistakes and restored.row is not None:
            note = "The start is also left out of your list."
            return replace(restored, row=restored.row - 1, notes=(*restored.notes, note))
        own = check(track)
        if own.agrees:
            return blame(elsewhere, "start", "the steps are right but begin at another start")
        note = f"Your first point is not the start, {place(start)}. The steps were checked from it."
        return replace(own, notes=(*own.notes, note))

    finding = check(track)
    if track.still and len(points) > 2 and finding.agrees:
        note = f"Every row is the same point. If the run began elsewhere, then {_ALIASED}."
        return replace(finding, notes=(*finding.notes, note))
    if finding.agrees is not False:
        return finding
    if track.still:
        never = Mistake("no_update", "the point is never updated", right)
        aliased = (Mistake("aliased", _ALIASED, right),) * (start is None)
        integer = tuple(m for m in finding.mistakes if m.diagnosis == "integer")
        return replace(finding, mistakes=(*aliased, never, *integer), only_axis=None)
    if len(points) > 2:
        if (points[1:] == points[1]).all() and follows([points[0], points[1]], [0, last]):
            return blame(finding, "aliased", _ALIASED)
        repeated = (points[0] == points[1]).all() and not finding.mistakes
        if repeated and follows([*points[1:]], [*track.steps[1:] - 1]):
            return blame(finding, "start_repeated", "the start is listed twice")
        if start is None and not finding.mistakes and assignment.settings.optimizer.state:
            earlier = _after(_step_back(assignment, right, points[0]), track)
            earlier = replace(earlier, unsure_start=3 * track.shown.slack[0])
            if np.isfinite(earlier.points[0]).all() and compare(assignment, right, earlier).whole:
                return blame(finding, "start_left_out", _LEFT_OUT)
    return finding


def _after(start: Array, track: Track) -> Track:
    return Track(np.vstack([start, track.points]), np.append(0, track.steps + 1))


def _step_back(assignment: Assignment, right: Program, point: Array) -> Array:
    """A start whose first step may lead to `point`."""
    start = point[None]
    for _ in range(_BACKWARD_ROUNDS):
        replay = Replay(assignment, right, start)
        replay.advance()
        start = start + (point - replay.x)
    return np.asarray(start[0])
