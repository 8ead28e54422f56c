"""From a new Python process to the library's first result, with an empty cache and a warm one."""

import os
import subprocess
import sys
import tempfile
from statistics import median

WARM_RUNS, TARGET_SECONDS = 5, 1.5
CALLS = [
    'trajectory("w^2", start=2, learning_rate=0.1, steps=3)',
    'trajectory(lambda x: x @ x, start=[1, 2], optimizer="adam")',
    'critical_points("himmelblau")',
    'fit({"model": "logistic", "features": [1, 2, 3, 4], "labels": [0, 1, 0, 1]})',
]


def processor_seconds(call: str, cache: str) -> float:
    program = f"import time, descent_lab as dl; dl.{call}; print(time.process_time())"
    variables = os.environ | {"DESCENT_LAB_CACHE": cache}
    command = [sys.executable, "-c", program]
    return float(subprocess.check_output(command, env=variables, stderr=subprocess.DEVNULL))


def main() -> None:
    print(f"{'Seconds of CPU':60}  empty    warm")
    slowest = 0.0
    for call in CALLS:
        with tempfile.TemporaryDirectory() as cache:
            empty = processor_seconds(call, cache)
            warm = median(processor_seconds(call, cache) for _ in range(WARM_RUNS))
        print(f"{call[:58]:60}{empty:7.1f}{warm:8.2f}", flush=True)
        slowest = max(slowest, warm)
    if slowest > TARGET_SECONDS:
        sys.exit(f"A warm start took over {TARGET_SECONDS} s.")


if __name__ == "__main__":
    main()
