"""Every critical point of a formula in a window, and its lowest point, with proofs."""

from descent_lab.analysis.critical.results import CriticalPoints, Minimum, Point, Region
from descent_lab.analysis.critical.search import find_critical_points

__all__ = ["CriticalPoints", "Minimum", "Point", "Region", "find_critical_points"]
