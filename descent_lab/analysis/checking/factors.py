"""Guesses at the constant in a mistake. A guess counts only once it reproduces every point."""

import numpy as np

from descent_lab.analysis.checking.comparison import Reading, Track, predictions
from descent_lab.analysis.checking.mistakes import without_projection
from descent_lab.analysis.checking.replay import Assignment, Program
from descent_lab.objective import Array

_FITTED_ROWS = 200


def usual_factors(assignment: Assignment) -> list[float]:
    """So common that a single step is evidence for them."""
    count = assignment.settings.batch(assignment.objective) or assignment.objective.examples
    return [0.5, 2.0, *([count, count / 2, 1 / count] if count > 2 else []), 10.0, 0.1, -0.5, -2.0]


def moves(assignment: Assignment, program: Program, track: Track) -> tuple[Array, Array, Array]:
    """The student's moves, the program's from the same points, and the slack of the former."""
    points = track.points[:_FITTED_ROWS]
    found = predictions(assignment, without_projection(program), track, Reading.BY_HAND)
    ours = np.array([next(found).centre for _ in points[1:]]) - points[:-1]
    theirs, slack = np.diff(points, axis=0), track.shown.slack[: len(points)]
    theirs[program.feasible.touches(points[1:])] = np.nan
    return theirs, ours, slack[1:] + slack[:-1]


def ratios(theirs: Array, ours: Array, slack: Array) -> list[float]:
    """Numbers c for which `theirs` may be c times `ours`, the shortest first.

    There are none unless at least two entries bear on it, since some c fits any one number.
    """
    usable = np.isfinite(theirs) & np.isfinite(ours)
    theirs, ours = np.where(usable, theirs, 0), np.where(usable, ours, 0)
    # The rounding of a move is undone by the next, so their running totals are more exact.
    their_total, our_total = theirs.cumsum(axis=0) / slack, ours.cumsum(axis=0) / slack
    theirs, ours = theirs / slack, ours / slack
    if np.count_nonzero((np.abs(their_total) > 2) & (theirs != 0)) < 2:
        return []
    # Late moves may be mostly rounding, so the early ones also get fits of their own.
    fits = [
        np.sum(theirs[:rows] * ours[:rows]) / np.sum(ours[:rows] ** 2) for rows in (None, 10, 3, 1)
    ]
    fits.append(np.sum(their_total * our_total) / np.sum(our_total**2))
    fits = [fit for fit in fits if np.isfinite(fit) and fit]
    guesses = []
    for digits in (1, 2, 3, 4, 6, 15):
        guesses += [float(f"{fit:.{digits}g}") for fit in fits]
        guesses += [1 / float(f"{1 / fit:.{digits}g}") for fit in fits if digits < 3]
    # A guess far from every fit would only fail.
    near = [c for c in guesses if any(abs(c / fit - 1) < 0.05 for fit in fits)]
    return list(dict.fromkeys(near))
