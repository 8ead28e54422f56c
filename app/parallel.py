"""Spreads compiled work over the cores."""

import os
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from app import work

THREADS = os.cpu_count() or 1

_SMALLEST_PIECE, _LARGEST_PIECE = 5e5, 3e7


def _yield_to_light_work() -> None:
    if sys.platform == "linux":  # elsewhere this would slow the whole process
        os.nice(19)


_pool = ThreadPoolExecutor(THREADS, initializer=_yield_to_light_work)


def in_pieces(run: Callable[[int, int], None], count: int, work_each: float, unit: int = 1) -> None:
    """Call `run(begin, end)` on ranges that cover `count` items, from multiples of `unit`."""
    piece_work = min(max(count * work_each / (4 * THREADS), _SMALLEST_PIECE), _LARGEST_PIECE)
    size = unit * max(1, int(piece_work / work_each / unit))
    if size >= count:
        run(0, count)
    else:
        # Only a few pieces wait at a time, so that jobs take turns.
        waiting: deque[Future[None]] = deque()
        for begin in range(0, count, size):
            if len(waiting) == 2 * THREADS:
                waiting.popleft().result()
            if work.job().stop_flag[0]:
                break
            waiting.append(_pool.submit(run, begin, min(begin + size, count)))
        for piece in waiting:
            piece.result()
    work.checkpoint()
