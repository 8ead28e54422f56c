"""In Chromium: how long the page takes to catch up with each kind of change, labels included."""

import time
from statistics import median
from typing import Any

from benchmarks.browsing import page_and_server
from benchmarks.endpoints import WINDOW, formula
from tests.browser.driving import Lab

REPEATS = 3
CHANGES: dict[str, dict[str, Any]] = {
    "change the rate": {"learning_rate": 0.003},
    "move a ball": {"balls": [{"start": [-1, 2]}]},
    "change the optimizer": {"optimizer": "adam"},
    "zoom": {"domain": [[-2, 2], [-2, 2]]},
    "chord and verdict": {"panel": "convexity"},
    "calculus table": {"calculus": True},
    "explain a step": {"explain": True},
    "3-D": {"surface": True},
    **{
        name: {"panel": "many", "experiment": name}
        for name in ("rain", "basins", "odds", "sweep", "race")
    },
}
DATA_VIEWS = ("fit", "staircase", "batches", "held_out")


def milliseconds(lab: Lab, before: dict[str, Any], change: dict[str, Any], opens: bool) -> float:
    lab.restore(before)
    began = time.perf_counter()
    if opens:
        lab.restore(change)
    else:
        lab.update(**change)
    return 1e3 * (time.perf_counter() - began)


def scene(large: bool) -> dict[str, Any]:
    ball = {"start": [2, -1]}
    return {"function": formula(large), "domain": WINDOW, "balls": [ball], "learning_rate": 0.005}


def row(name: str, times: list[list[float]]) -> None:
    print(f"{name:24}" + "".join(f"{median(column):10.0f} ms" for column in times), flush=True)


def main() -> None:
    with page_and_server("--enable-unsafe-swiftshader") as (page, url):
        lab = Lab(page, url)
        rest, turns, sizes = {"function": "x^2"}, range(REPEATS), (False, True)
        print(f"{'':24}{'3 terms':>13}{'30 terms':>13}")
        typed = [[{"function": formula(large)} for _ in turns] for large in sizes]
        row(
            "a new formula",
            [[milliseconds(lab, rest, new, True) for new in some] for some in typed],
        )
        for name, change in CHANGES.items():
            row(
                name,
                [
                    [milliseconds(lab, scene(large), change, False) for _ in turns]
                    for large in sizes
                ],
            )
        print(f"{'':24}{'200 rows':>13}{'5,000 rows':>13}")
        for view in DATA_VIEWS:
            sets = [[{"name": "spam", "n": n, "seed": seed} for seed in turns] for n in (200, 5000)]
            opened = {"panel": "data", "data_view": view}
            row(
                view,
                [
                    [milliseconds(lab, rest, opened | {"data": data}, True) for data in some]
                    for some in sets
                ],
            )


if __name__ == "__main__":
    main()
