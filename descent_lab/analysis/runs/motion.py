"""How a ball moves late in its run: steadily, back and forth, or not at all."""

from dataclasses import dataclass

import numpy as np

from descent_lab.objective import Array
from descent_lab.optimizers.settings import Settings


@dataclass(frozen=True)
class Motion:
    still: bool = False
    reverses: bool = False  # many steps turn back on the one before
    climbs: bool = False  # many steps set off uphill
    growing: bool = False

    @property
    def unsteady(self) -> bool:
        return self.reverses or self.climbs


def _directions(vectors: Array) -> Array:
    """Scaled, so that products neither overflow nor vanish."""
    sizes = np.abs(vectors).max(axis=1, keepdims=True)
    return np.asarray(vectors / np.where(sizes > 0, sizes, 1))


def late_motion(settings: Settings, points: Array, gradients: Array) -> Motion:
    """Of the second half of a path, or of all of a short one."""
    first = len(points) // 2 if len(points) > 20 else 0
    points, gradients = points[first:], gradients[first:]
    moves = np.diff(points, axis=0)
    if not len(moves):
        return Motion()
    decay = settings.decay
    recent = points[-max(2, len(points) // 4) :]
    if (np.ptp(recent, axis=0) <= 1e-7 * np.abs(recent[-1])).all():
        return Motion(still=True)

    ways = _directions(moves)
    turns = (ways[1:] * ways[:-1]).sum(axis=1) < 0
    if not settings.optimizer.decoupled_decay:
        gradients = gradients + decay * points
    uphill = (ways * _directions(gradients[:-1])).sum(axis=1) > 0
    # Decay that acts on x directly may pull a ball uphill all the way.
    pulled = decay and settings.optimizer.decoupled_decay and not turns.any()
    # A search zigzags by design, and f falls at each of its steps.
    searches = settings.optimizer.searches
    half = len(points) // 2
    earlier, later = (np.ptp(part, axis=0).max() for part in (points[: half + 1], points[half:]))
    return Motion(
        reverses=bool(len(turns) and turns.mean() >= 0.3 and not searches),
        climbs=bool(uphill.mean() >= 0.1 and not pulled and not searches),
        growing=bool(later > 1.5 * earlier),
    )


def sets_off_uphill(points: Array, gradients: Array) -> bool:
    """Whether some step goes with the gradient, as a plain step never does."""
    ways = _directions(np.diff(points, axis=0))
    return bool(((ways * _directions(gradients[:-1])).sum(axis=1) > 0).any())


def jitters(values: Array) -> bool:
    """Whether f, late in a random run, goes up and down by more than it still falls."""
    late = values[len(values) // 2 :]
    if len(late) < 4:
        return False
    earlier, later = np.array_split(late, 2)
    return bool(
        (np.diff(late) > 0).mean() >= 0.2 and earlier.mean() - later.mean() < 2 * later.std()
    )
