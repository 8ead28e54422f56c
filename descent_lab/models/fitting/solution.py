from dataclasses import dataclass
from typing import Literal

from descent_lab.objective import Array

LOWER = "the number of rows or features"


@dataclass(frozen=True)
class Solution:
    """What a solver found. Unless `exists` is true, `point` is just the lowest it tried."""

    exists: bool | None
    point: Array
    loss: float | None  # the minimum or the infimum
    message: str
    unique: bool = False
    separation: Literal["complete", "quasi"] | None = None
    # How far the loss of `point`, as floats, is from `loss`, as a share of it.
    rounding_error: float = 0.0


def left_open(point: Array, reason: str) -> Solution:
    return Solution(None, point, None, f"{reason} Other weights may beat the best found.")
