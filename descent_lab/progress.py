"""Tells a caller in Python why the first call is slow."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event

_SECONDS_PER_DOT = 0.5


def _say(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)


class _Dots(event.Listener):  # type: ignore[misc]
    """Hears each pass of Numba's compiler. Code that is in the cache needs none."""

    started: float | None = None
    shown = 0

    def on_start(self, _: Any) -> None:
        if self.started is None:
            self.started = time.perf_counter()
            _say("Descent Lab is compiling what this call needs, and keeps it for next time ")

    def on_end(self, _: Any) -> None:
        if self.started and time.perf_counter() > self.started + self.shown * _SECONDS_PER_DOT:
            self.shown += 1
            _say(".")


@contextmanager
def compiling_aloud() -> Iterator[None]:
    dots = _Dots()
    try:
        with event.install_listener("numba:run_pass", dots):
            yield
    finally:
        if dots.started is not None:
            _say(f" {time.perf_counter() - dots.started:.1f} s\n")
