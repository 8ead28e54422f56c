"""Puts the list of critical points and the lowest point together, and remembers the result."""

import math
import threading

import numpy as np
from cachetools import LRUCache, cached

from app import work
from app.analysis.critical import local
from app.analysis.critical.boxes import clusters, hull, join, overlap, padded, plainest
from app.analysis.critical.listing import Found, Listing, list_points, point_of
from app.analysis.critical.lowest import Lowest, find_lowest
from app.analysis.critical.problem import Problem
from app.analysis.critical.results import Minimum, Point, Region, RegionKind, Survey
from app.formula.formula import Formula
from app.formula.graph import Node, ordered
from app.formula.intervals import Interval
from app.objective import Array

_MOST_REGIONS, _SAMPLES = 64, 128
_EXAMINING = 1e8
# The cache counts the points, the samples and the nodes of the graphs that its keys keep alive.
_CACHE_SIZE = 200_000


def survey(formula: Formula, window: Array) -> Survey:
    """`window` has one [low, high] row for each variable."""
    return _remembered(formula.graph, np.asarray(window, dtype=float).tobytes())[0]


@cached(LRUCache(_CACHE_SIZE, getsizeof=lambda entry: entry[1]), lock=threading.Lock())
def _remembered(graph: Node, window: bytes) -> tuple[Survey, int]:
    result = survey_graph(graph, np.frombuffer(window).reshape(-1, 2))
    return result, 100 + len(ordered([graph])) + len(result.points) + 32 * len(result.regions)


def survey_graph(graph: Node, window: Array) -> Survey:
    """Without the cache."""
    work.claim(2e7)
    with np.errstate(all="ignore"):
        problem = Problem(graph, Interval.of(window[None, :, 0], window[None, :, 1]))
        listing = list_points(problem)
        lowest = find_lowest(problem, listing, [])
        found = listing.points + _minima_in_open_boxes(problem, listing, lowest)
        return Survey(
            _points(problem, found, lowest),
            _regions(problem, listing, lowest),
            _minimum(problem, lowest),
            lowest.ceiling == -math.inf,
        )


def _minima_in_open_boxes(problem: Problem, listing: Listing, lowest: Lowest) -> list[Found]:
    """Lowest points that the list missed, as it does one on a slanted crease."""
    found: list[Found] = []
    until = problem.spent + _EXAMINING
    listed = join([problem.nothing, *(point.box for point in listing.points)])
    for place in lowest.places if len(listing.open) else []:
        at = Interval.of([place.at])
        box = padded(at, 2.0**-44 * at.magnitude)
        if (
            problem.spent < until
            and overlap(listing.open, box).any()
            and not overlap(listed, box).any()
        ):
            finding = local.examine(problem, box, until, crossings=True, isolate=False)
            if finding and finding.strict:
                found += point_of(problem, finding)
    return found


def _points(problem: Problem, found: list[Found], lowest: Lowest) -> tuple[Point, ...]:
    if not found:
        return ()
    places = np.clip(
        plainest(join([p.box for p in found])), problem.window.low, problem.window.high
    )
    values = join([point.value for point in found])
    shown, higher = plainest(values), values.low > lowest.ceiling
    _, order = np.unique(places, axis=0, return_index=True)
    points = []
    for index in order:
        _, _, kind, smooth, reason = found[index]
        is_global = False if higher[index] else lowest.proved or None
        points.append(Point(places[index], float(shown[index]), kind, is_global, smooth, reason))
    return tuple(points)


def _minimum(problem: Problem, lowest: Lowest) -> Minimum | None:
    if not lowest.places:
        return None
    window = problem.window
    at = np.unique(np.clip([place.at for place in lowest.places], window.low, window.high), axis=0)
    value = plainest(min((place.value for place in lowest.places), key=lambda v: v.width[0]))[0]
    on_boundary = bool(((at == window.low) | (at == window.high)).any())
    return Minimum(float(value), at, on_boundary, lowest.proved, (lowest.floor, lowest.ceiling))


def _regions(problem: Problem, listing: Listing, lowest: Lowest) -> tuple[Region, ...]:
    boxes = join([listing.open, listing.creases])
    groups = clusters(boxes, problem.window)[::-1]
    if len(groups) > _MOST_REGIONS:
        groups[_MOST_REGIONS - 1 :] = [np.concatenate(groups[_MOST_REGIONS - 1 :])]
    regions = []
    for group in groups:
        box = hull(boxes[group])
        some = boxes[group[:: -(-len(group) // _SAMPLES)]]
        found = problem.run(problem.value, some)
        reaches = lowest.proved and (found.bounds.low <= lowest.ceiling).mean() > 0.5
        reaches = reaches and any(
            overlap(boxes[group], Interval.of([p.at])).any() for p in lowest.places[:_MOST_REGIONS]
        )
        kind: RegionKind = (
            "minima" if reaches else "crease" if found.corner.mean() > 0.5 else "open"
        )
        regions.append(Region(np.column_stack([box.low[0], box.high[0]]), kind, some.middle))
    return tuple(regions)
