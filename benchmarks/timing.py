"""The stopwatch of the benchmarks that run in one process."""

import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def timed(job: Callable[[], Result], runs: int = 1) -> tuple[list[float], Result]:
    """The seconds of each run, and the result of the last."""
    seconds = []
    for _ in range(runs):
        began = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - began)
    return seconds, result
