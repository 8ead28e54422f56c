"""A survey in two sentences."""

import math

from descent_lab.analysis.critical.results import CriticalPoints


def _about_the_list(found: CriticalPoints) -> str:
    count, kinds = len(found.points), {region.kind for region in found.regions}
    points = f"{count or 'no'} critical point{'' if count == 1 else 's'}"
    if found.complete:
        return f"The window holds {'exactly ' if count else ''}{points}."
    if not count and kinds == {"open"}:
        return "No critical point could be singled out, but the window may hold some."
    if "minima" in kinds:
        rest = "a whole line or plateau is at the lowest level, to within rounding"
    elif kinds == {"crease"}:
        rest = "f also has creases or edges, where it may have no derivative"
    else:
        rest = "parts of the window are undecided and may hold more"
    return f"The search found {points}{' standing alone' if 'minima' in kinds else ''}; {rest}."


def _about_the_minimum(found: CriticalPoints) -> str:
    minimum = found.minimum
    if found.unbounded:
        return "There is no minimum: f falls without bound inside the window."
    if minimum is None:
        return "No lowest point was found in the window."
    if math.isinf(minimum.value):
        return "The lowest value is beyond the range of a float."
    if not minimum.proved:
        return f"The lowest value found is {minimum.value:.6g}; it is not proved to be the minimum."
    places = f", reached in {len(minimum.at)} places" if len(minimum.at) > 1 else ""
    edge = f", {'one or more ' if places else ''}on its edge" if minimum.on_boundary else ""
    return f"The lowest value in the window is {minimum.value:.6g}{places}{edge}."


def summary(found: CriticalPoints) -> str:
    return f"{_about_the_list(found)} {_about_the_minimum(found)}"
