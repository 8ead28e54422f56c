"""Which run did best, and the rate at which an optimizer does best."""

from dataclasses import dataclass, replace

import numpy as np

from descent_lab.analysis.experiments.trials import heights, short_decimals, variations
from descent_lab.objective import Array, Objective
from descent_lab.optimizers import loop
from descent_lab.optimizers.default_rate import default_learning_rate
from descent_lab.optimizers.runner import run
from descent_lab.optimizers.settings import Settings

# Powers of ten: a wide search around a stable rate, then a close one around the best so far.
_SEARCHES = (np.linspace(-3, 3, 25), np.linspace(-0.25, 0.25, 15))
TRIALS = sum(map(len, _SEARCHES))
# Ends are equally low when they differ by less than this share of the best fall from the start.
_TIE = 1e-9


@dataclass(frozen=True)
class Finish:
    height: float  # infinite for a lost ball
    converged: bool
    evaluations: int


def places(finishes: list[Finish], start_height: float) -> list[int]:
    """1 for the best. The lowest end wins; among equals, settling, then the fewest gradients."""
    lowest = min(finish.height for finish in finishes)
    tie = _TIE * abs(start_height - lowest) if np.isfinite(lowest) else 0.0
    keys: dict[int, tuple[float, bool, float]] = {}
    level = lowest
    for index, finish in sorted(enumerate(finishes), key=lambda pair: pair[1].height):
        level = level if finish.height <= level + tie else finish.height
        effort = finish.evaluations if finish.converged else finish.height
        keys[index] = (level, not finish.converged, effort)
    return [1 + sum(other < keys[index] for other in keys.values()) for index in range(len(keys))]


def _try_rates(
    objective: Objective, settings: Settings, start: Array, ball: int, rates: Array
) -> list[Finish]:
    # A ball that still bounces is judged by the worst of its last steps, not by a lucky one.
    frames = np.arange(settings.steps - min(7, settings.steps // 10), settings.steps + 1)
    rows = variations(replace(settings, learning_rate=rate) for rate in rates)
    starts, ids = np.tile(start, (len(rates), 1)), np.full(len(rates), ball)
    balls = run(objective, settings, starts, ids, frames, variations=rows)
    settled = balls.stops == loop.SETTLED
    balls.paths[settled] = balls.ends[settled, None]
    worst = heights(objective, balls.paths).max(axis=1)
    return list(map(Finish, worst, settled, balls.evaluations))


def best_rate(objective: Objective, settings: Settings, start: Array, ball: int) -> float:
    """The best of at most `TRIALS` runs. The rate in `settings` is not read."""
    best = default_learning_rate(objective, settings, start[None])
    start_height = float(heights(objective, start))
    for powers in _SEARCHES:
        # Nearest first, so that a tie keeps the rate found so far.
        rates = short_decimals(best * 10**powers, 2)
        rates = rates[np.argsort(np.abs(np.log(rates / best)), kind="stable")]
        finishes = _try_rates(objective, settings, start, ball, rates)
        best = float(rates[places(finishes, start_height).index(1)])
    return best
