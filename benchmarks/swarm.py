"""Swarms beside JAX + Optax: float64, early stopping off, the faster of scan and fori_loop."""

from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import Any

import jax
import numpy as np

from benchmarks.jax_peer import FORMULAS, RATE, descent
from benchmarks.timing import timed
from descent_lab import native
from descent_lab.formula.formula import formula_from
from descent_lab.optimizers.registry import OPTIMIZERS
from descent_lab.optimizers.settings import Settings
from descent_lab.optimizers.swarm import run_swarm
from descent_lab.problem import Problem

STEPS, REPEATS = 1000, 3


def cold_and_warm(run: Callable[[], Any]) -> tuple[float, float, Any]:
    """The first time, the best of the later times, and the result."""
    times, result = timed(lambda: jax.block_until_ready(run()), 1 + REPEATS)
    return times[0], min(times[1:]), result


def compare(text: str, optimizer: str, balls: int, fresh: str) -> tuple[float, float]:
    starts = np.random.default_rng(0).uniform(-1, 1, (balls, 2))
    settings = Settings(OPTIMIZERS[optimizer], RATE, steps=STEPS)
    cold, warm, ends = cold_and_warm(
        lambda: run_swarm(Problem.of(formula_from(text + fresh)), settings, starts).ends
    )
    point = tuple(jax.device_put(column.copy()) for column in starts.T)
    loops = [descent(FORMULAS[text], optimizer, STEPS, loop) for loop in ("scan", "fori_loop")]
    peers = [cold_and_warm(partial(loop, point)) for loop in loops]
    # Around a minimum Adam magnifies rounding, so a few balls part by up to a step.
    gaps = np.abs(ends - np.transpose(peers[0][2]))
    np.testing.assert_array_less(np.quantile(gaps, [0.95, 1]), [1e-7, RATE])
    peer_cold, peer_warm = min(peer[0] for peer in peers), min(peer[1] for peer in peers)
    print(
        f"{text[:44]:44} {optimizer:5}{balls:7,} {1e3 * warm:8.1f} {1e3 * peer_warm:8.1f}"
        f"{peer_warm / warm:8.2f}{peer_cold / cold:8.2f}"
    )
    return peer_warm / warm, peer_cold / cold


def main() -> None:
    for warm_up in native.warm_ups():
        warm_up()
    print(f"{STEPS} steps{'':49} ours ms   JAX ms   ratio   with compiles")
    runs = [(optimizer, balls) for balls in (8192, 65536) for optimizer in ("gd", "adam")]
    ratios: dict[int, list[tuple[float, float]]] = {8192: [], 65536: []}
    for index, (optimizer, balls) in enumerate(runs):
        # Trailing spaces make the text new to our cache, so that each first run compiles.
        ratios[balls] += [compare(text, optimizer, balls, " " * index) for text in FORMULAS]
    for balls, pairs in ratios.items():
        warm, cold = zip(*pairs, strict=True)
        print(
            f"{balls:,} balls: {geometric_mean(warm):.2f}× compiled JAX (worst {min(warm):.2f}×), "
            f"{geometric_mean(cold):.2f}× when both compile (worst {min(cold):.2f}×)"
        )


if __name__ == "__main__":
    main()
