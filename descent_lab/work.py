"""How a computation states its size, and learns that nobody is waiting for it any more.

The server starts every job on its event loop. A job that claims more work than its tier allows is
abandoned and run again in a slower tier, so jobs must have no effects beyond filling caches.
"""

import math
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from descent_lab import limits
from descent_lab.errors import InvalidInput

Outcome = TypeVar("Outcome")


class Interrupted(BaseException):
    """Unwinds a job. It is no `Exception`, so that no handler on the way swallows it."""


class Outgrown(Interrupted):
    """The job needs a slower tier."""


class Cancelled(Interrupted):
    """The client left, or the server is stopping."""


@dataclass
class Job:
    allowance: float = math.inf
    claimed: float = 0
    # Called at each checkpoint. It may pause, to let lighter jobs through.
    give_way: Callable[[], None] = lambda: None
    # An array, so that compiled loops can watch it too.
    stop_flag: NDArray[np.int64] = field(default_factory=lambda: np.zeros(1, np.int64))

    def cancel(self) -> None:
        self.stop_flag[0] = 1


current_job: ContextVar[Job | None] = ContextVar("current_job", default=None)


def job() -> Job:
    """The running job. Outside the server each call stands alone."""
    return current_job.get() or Job()


def claim(work: float, lower: str = "the size of the request") -> None:
    """Announce `work` before doing it. One unit is roughly a nanosecond of one core.

    The estimate must depend on the request alone, never on a clock. `lower` completes the advice
    "Lower ..." in the refusal of a job that is too large.
    """
    running = job()
    running.claimed += work
    if running.claimed > limits.WORK:
        excess = running.claimed / limits.WORK
        raise InvalidInput(
            f"This is {excess:.3g} times the work allowed for one request. Lower {lower}."
        )
    if running.claimed > running.allowance:
        raise Outgrown
    checkpoint()


def foresee(total: float, lower: str) -> None:
    """Choose the tier, or refuse, at once for work whose parts will each claim their own share."""
    claim(total, lower)
    job().claimed -= total


def claim_reply(numbers: int, lower: str) -> None:
    """Announce a reply of so many numbers before making them."""
    if numbers > limits.REPLY_NUMBERS:
        raise InvalidInput(
            f"The reply would hold {numbers:,} numbers, and the limit is "
            f"{limits.REPLY_NUMBERS:,}. Lower {lower}."
        )
    claim(30 * numbers, lower)


def checkpoint() -> None:
    """Call between the rounds of a long computation."""
    running = current_job.get()
    if running is not None:
        running.give_way()
        if running.stop_flag[0]:
            raise Cancelled


def perform(task: Callable[[], Outcome], running: Job) -> Outcome:
    """Run `task` as a job. Call this in a context of its own."""
    current_job.set(running)
    checkpoint()
    # Overflow and NaN are ordinary results here.
    with np.errstate(all="ignore"):
        return task()
