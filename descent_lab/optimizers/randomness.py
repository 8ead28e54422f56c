"""The three random gradients: noise, some of the components, some of the data.

Each ball has its own streams, made from the seed and its index, so its path does not depend on the
other balls or on threads. The generator is SplitMix64 (Steele, Lea and Flood 2014).
"""

from math import log, sqrt

import numpy as np
from numpy.typing import NDArray

from descent_lab.native import helper
from descent_lab.objective import Array
from descent_lab.optimizers.step import Integers

Streams = NDArray[np.uint64]

GRADIENT_STREAM, BATCH_STREAM = 0, 1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
# Shuffling this far ahead lets the processor fetch several swaps at once.
_SHUFFLE_AHEAD = 256


@helper
def _scramble(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@helper
def open_stream(seed: int, ball: int, purpose: int) -> np.uint64:
    return _scramble(_scramble(np.uint64(seed) + _GOLDEN) + np.uint64(2 * ball + purpose))


@helper
def _uniform(streams: Streams, which: int) -> float:
    streams[which] += _GOLDEN
    return float(np.int64(_scramble(streams[which]) >> np.uint64(11))) * 2.0**-53


@helper
def _normal(streams: Streams, which: int) -> float:
    """Marsaglia's polar method."""
    while True:
        u, v = 2 * _uniform(streams, which) - 1, 2 * _uniform(streams, which) - 1
        radius = u * u + v * v
        if 0 < radius < 1:
            return u * sqrt(-2 * log(radius) / radius)


@helper
def perturb(gradient: Array, lane: int, streams: Streams, noise: float, coordinates: int) -> None:
    """Keep `coordinates` random components of one ball's gradient, and add noise to those."""
    dimension = gradient.shape[0]
    wanted = coordinates
    for i in range(dimension):
        if coordinates < dimension and _uniform(streams, lane) * (dimension - i) >= wanted:
            gradient[i, lane] = 0.0
            continue
        wanted -= 1
        if noise > 0:
            gradient[i, lane] += noise * _normal(streams, lane)


@helper
def next_batch(
    order: Integers, first: int, shuffled: int, size: int, streams: Streams
) -> tuple[int, int, int]:
    """Shuffle `order` far enough to serve the batch at `first`, starting again after each epoch.

    Gives the batch's first position, its end, and how far this epoch is now shuffled.
    """
    examples = order.size
    if first == examples:
        first = shuffled = 0
    end = min(first + size, examples)
    if shuffled < end:
        goal = min(end + _SHUFFLE_AHEAD, examples)
        for i in range(shuffled, goal):
            j = i + int(_uniform(streams, streams.size - 1) * (examples - i))
            order[i], order[j] = order[j], order[i]
        shuffled = goal
    return first, end, shuffled
