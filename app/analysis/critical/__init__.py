"""Every critical point of a formula in a window, and its lowest point, with proofs."""

from app.analysis.critical.results import Minimum, Point, Region, Survey
from app.analysis.critical.surveys import survey

__all__ = ["Minimum", "Point", "Region", "Survey", "survey"]
