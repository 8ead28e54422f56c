"""The one-time compile, with progress, on two cores."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable

# A step that takes longer is compiling, not loading from the cache.
_LOADING_SECONDS = 1.0


def _steps() -> list[Callable[[], object]]:
    # Late, because importing takes a second. It also registers the steps.
    from descent_lab.native import warm_ups

    from . import main  # noqa: F401

    return warm_ups()


def _fill_cache_from_the_end() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for step in reversed(_steps()):
        step()


def warm_up_aloud() -> None:
    print("Preparing Descent Lab. The first start compiles; later ones are quick.", flush=True)
    steps = _steps()
    assistant = multiprocessing.get_context("spawn").Process(target=_fill_cache_from_the_end)
    try:
        for number, step in enumerate(steps, 1):
            label = step.__name__.replace("_", " ").strip()
            print(f"  [{number}/{len(steps)}] {label} ...", end="", flush=True)
            started = time.perf_counter()
            step()
            seconds = time.perf_counter() - started
            print(f" {seconds:.1f} s", flush=True)
            if seconds > _LOADING_SECONDS and not assistant.pid and (os.cpu_count() or 1) > 1:
                assistant.start()
    finally:
        if assistant.pid:
            assistant.terminate()
            assistant.join()
