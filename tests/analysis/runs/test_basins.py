import numpy as np

from app.analysis.critical import Region, Survey
from app.analysis.runs.basins import rank

WINDOW = np.array([[-1.0, 1.0]])


def test_a_minimum_is_called_local_only_when_a_lower_point_is_known():
    unexplored = Survey((), (Region.unexplored(WINDOW),), None)
    bottomless = Survey((), (), None, unbounded=True)
    assert rank(unexplored, WINDOW, np.zeros(1), 0.0) is None
    assert rank(bottomless, WINDOW, np.zeros(1), 0.0) is False
