"""The lowest point of the window: branch and bound on the values of f, edges included."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from app.analysis.critical import local
from app.analysis.critical.anchors import anchors_in
from app.analysis.critical.boxes import (
    clusters,
    faces,
    hull,
    join,
    overlap,
    padded,
    plainest,
    sizes,
    split,
)
from app.analysis.critical.factors import with_squares_gathered
from app.analysis.critical.listing import Listing
from app.analysis.critical.problem import Problem
from app.formula.graph import constant
from app.formula.intervals import Interval
from app.objective import Array

# Work, in the unit of `app.work.claim`.
_SEARCH, _DIVE, _EXAMINING = 1.5e8, 4e7, 1e8
_COARSE, _POINTLIKE = 2.0**-9, 2.0**-36
_FEW, _BEAM = 64, 4
# The gap left between the bounds, as a share of how far f typically lies above its minimum.
_TOLERANCE = 1e-10


class Place(NamedTuple):
    at: Array
    value: Interval


@dataclass(frozen=True)
class Lowest:
    """The infimum lies in [floor, ceiling]. Both are −inf when f is unbounded below."""

    floor: float
    ceiling: float
    places: list[Place]
    proved: bool


UNBOUNDED = Lowest(-math.inf, -math.inf, [], False)


class _Search:
    def __init__(self, problem: Problem, known: list[Place]) -> None:
        self.problem = problem
        self.best = min(known, key=_top, default=None)

    @property
    def ceiling(self) -> float:
        return _top(self.best) if self.best else math.inf

    def offer(self, place: Place) -> None:
        if self.best is None or _top(place) < self.ceiling:
            self.best = place

    def bound(self, boxes: Interval) -> tuple[Interval, Array, Array]:
        """What of `boxes` may hold the infimum, with lower bounds and the values at the middles."""
        problem, window = self.problem, self.problem.window
        problem.spend(3e5 + 200 * boxes.low.size)
        found = problem.run(problem.gradient, boxes)
        values, central = problem.values(boxes, found)
        heights = np.where(central.everywhere, central.bounds.high[:, 0], math.inf)
        if central.everywhere[index := int(heights.argmin())]:
            self.offer(Place(boxes.middle[index], central.bounds[index]))
        # Where f only rises along an axis, its lowest point lies on one face. If f is smooth it
        # goes on falling beyond that face, unless the window ends there.
        slopes, usable = found.bounds[:, 1:], found.continuous[:, None]
        rising, falling = usable & (slopes.low > 0), usable & (slopes.high < 0)
        beyond = (rising & (boxes.low > window.low)) | (falling & (boxes.high < window.high))
        keep = (values.low <= self.ceiling) & ~(found.smooth & beyond.any(axis=1))
        low, high = (
            np.where(falling, boxes.high, boxes.low),
            np.where(rising, boxes.low, boxes.high),
        )
        return Interval(low, high)[keep], values.low[keep], heights[keep]

    def refine(
        self, boxes: Interval, floor: float, allowance: float, beam: int | None = None
    ) -> tuple[Interval, Array]:
        """The survivors and their lower bounds. A `beam` keeps only the lowest few."""
        problem, window = self.problem, self.problem.window
        until = problem.spent + allowance
        left, floors = [problem.nothing], [np.empty(0)]
        while len(boxes):
            # A box that has just shrunk to a face needs one more round, for its bounds.
            was_small = sizes(boxes, window).max() <= floor
            before = problem.spent
            boxes, lows, heights = self.bound(boxes)
            if was_small or problem.spent + 2 * (problem.spent - before) > until:
                left.append(boxes)
                floors.append(lows)
                break
            if beam:
                boxes = boxes[np.lexsort([lows, heights])[:beam]]
            small = sizes(boxes, window) <= floor
            boxes = join([boxes[small], split(boxes[~small], window)])
        lows = np.concatenate(floors)
        return join(left)[lows <= self.ceiling], lows[lows <= self.ceiling]

    def representative(self, cluster: Interval, examine: bool) -> Place | None:
        """The cluster's lowest known point. None if f only tends to its lowest value there."""
        problem, box = self.problem, hull(cluster)
        points = Interval.of(np.vstack([plainest(box), cluster.middle]))
        found = problem.run(problem.value, join([box, points]))
        heights = np.where(found.everywhere, found.bounds.high[:, 0], math.inf)[1:]
        index = int(heights.argmin())
        places = [
            Place(points.low[i], found.bounds[i + 1]) for i in (0, index) if found.everywhere[i + 1]
        ]
        pointlike = sizes(box, problem.window)[0] <= _POINTLIKE
        if examine and not (pointlike and found.smooth[0]):
            if pointlike and not found.continuous[0]:
                places = []
            anchors = list(anchors_in(problem, box, crossings=pointlike))
            special = [a for a in anchors if pointlike and local.is_singular(problem, a)]
            values = [(a.at, a[problem.graph]) for a in special or anchors]
            places = [Place(at, value.bounds) for at, value in values if value.defined] + places
        lowest = min(map(_top, places), default=math.inf)
        return next((place for place in places if place.value.low[0] <= lowest), None)


def _top(place: Place) -> float:
    return float(place.value.high[0])


def tolerance(problem: Problem, best: Place) -> float:
    window = problem.window
    samples = window.low + window.width * np.random.default_rng(0).random((33, problem.dimension))
    rises = problem.run(problem.value, Interval.of(samples)).bounds.middle[:, 0] - _top(best)
    rises = np.sort(rises[np.isfinite(rises)])
    typical = max(rises[len(rises) // 4], 0) if len(rises) else 0
    rounding = best.value.width[0] + 2.0**-50 * best.value.magnitude[0]
    return float(_TOLERANCE * typical + 16 * rounding + 1e-300)


def _floor_by_algebra(problem: Problem, boxes: Interval, level: float) -> Array:
    """Lower bounds that are tight when f − level is a square in disguise, as x² + 2xy + y² is."""
    exact = Fraction(level).limit_denominator(10**6)
    excess = with_squares_gathered(problem.graph - constant(exact))
    lows = (problem.run(problem.tape([excess]), boxes).bounds[:, 0] + Interval.around(exact)).low
    return np.where(np.isnan(lows), -math.inf, lows)


def _starting_boxes(problem: Problem, listing: Listing) -> Interval:
    """Everywhere that the lowest point may be, apart from the listed points."""
    if problem.dimension > 2 and len(listing.open) + len(listing.creases) > _FEW:
        return problem.window
    return join([faces(problem.window), listing.open, listing.creases, listing.broken])


def _has_bottomless_pole(problem: Problem, boxes: Interval, lows: Array) -> bool:
    poles, until = boxes[lows == -math.inf], problem.spent + _EXAMINING
    groups = clusters(poles, problem.window)[:8]
    tried = [hull(poles[group]) for group in groups]
    # Along a line of poles, any one box will do.
    tried += [
        poles[group[len(group) * k // 4]][None]
        for group in groups
        for k in (1, 2, 3)
        if len(group) > 4
    ]
    return any(problem.spent < until and local.falls_without_bound(problem, box) for box in tried)


def _narrow_down(search: _Search, start: Interval) -> tuple[Interval, Array] | None:
    """The boxes that may hold the infimum, and their lower bounds. None if it is −∞."""
    problem = search.problem
    boxes, lows = search.refine(start, _COARSE, _SEARCH)
    if _has_bottomless_pole(problem, boxes, lows):
        return None
    groups = clusters(boxes, problem.window)
    finished = np.zeros(len(boxes), bool)
    for group in [group for group in groups if len(group) > _FEW][-3:]:
        search.refine(boxes[group], 0, _DIVE, _BEAM)
        if search.best and math.isfinite(lows[group].min()):
            enough = search.ceiling - tolerance(problem, search.best)
            if lows[group].min() < enough and math.isfinite(enough):
                by_algebra = _floor_by_algebra(problem, boxes[group], search.ceiling)
                lows[group] = np.maximum(lows[group], by_algebra)
            finished[group] = lows[group].min() >= enough
    parts = [(boxes[finished], lows[finished])]
    crowded = np.zeros(len(boxes), bool)
    for group in groups:
        crowded[group] = len(group) > _FEW
    # Apart, so that a line that cannot be settled does not starve the single points.
    for chosen in (~crowded, crowded & ~finished):
        parts.append(search.refine(boxes[chosen], 0, _SEARCH))
    boxes, lows = join([part for part, _ in parts]), np.concatenate([low for _, low in parts])
    return None if _has_bottomless_pole(problem, boxes, lows) else (boxes, lows)


def find_lowest(problem: Problem, listing: Listing, guesses: list[Place]) -> Lowest:
    listed = [Place(plainest(point.box)[0], point.value) for point in listing.points]
    search = _Search(problem, listed + guesses)
    narrowed = _narrow_down(search, _starting_boxes(problem, listing))
    if narrowed is None:
        return UNBOUNDED
    boxes, lows = narrowed
    places = [place for place in listed if place.value.low[0] <= search.ceiling]
    known = Interval.of(np.reshape([p.at for p in places], (-1, problem.dimension)))
    known_lows = np.array([place.value.low[0] for place in places])
    floor = float(known_lows.min(initial=math.inf))
    sets: list[Place] = []
    until = problem.spent + _EXAMINING
    for group in sorted(clusters(boxes, problem.window), key=lambda group: lows[group].min()):
        box, low, examine = hull(boxes[group]), float(lows[group].min()), problem.spent < until
        if low > search.ceiling:
            break
        if examine and low < search.ceiling and not problem.run(problem.value, box).everywhere[0]:
            low = max(low, local.floor_near_hole(problem, box))
        floor = min(floor, low)
        near = padded(box, 2.0**-46 * box.magnitude)
        if low > search.ceiling or overlap(known, near).any() or problem.spent > until + _EXAMINING:
            continue
        if place := search.representative(boxes[group], examine):
            search.offer(place)
            if sizes(box, problem.window)[0] <= _POINTLIKE:
                places.append(
                    Place(place.at, place.value.hull(Interval.of(low)))
                    if low > -math.inf and problem.run(problem.value, box).continuous[0]
                    else place
                )
            else:
                sets.append(place)
                if (
                    search.best
                    and overlap(Interval.of([search.best.at]), near)[0]
                    and place.value.low[0] > search.ceiling
                ):
                    sets[-1] = search.best
    if search.best is None:
        return Lowest(floor, math.inf, [], False)
    ceiling, slack = search.ceiling, tolerance(problem, search.best)
    tied = [place for place in places if place.value.low[0] <= ceiling]
    tied += [place for place in sets if place.value.low[0] <= ceiling + slack]
    proved = bool(tied) and math.isfinite(floor) and ceiling - floor <= slack
    return Lowest(min(floor, ceiling), ceiling, tied or [search.best], proved)
