import numpy as np

from descent_lab.analysis.critical import CriticalPoints, Region
from descent_lab.analysis.runs.basins import rank

WINDOW = np.array([[-1.0, 1.0]])


def test_a_minimum_is_called_local_only_when_a_lower_point_is_known():
    unexplored = CriticalPoints((), (Region.unexplored(WINDOW),), None)
    bottomless = CriticalPoints((), (), None, unbounded=True)
    assert rank(unexplored, WINDOW, np.zeros(1), 0.0) is None
    assert rank(bottomless, WINDOW, np.zeros(1), 0.0) is False
