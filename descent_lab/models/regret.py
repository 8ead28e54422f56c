"""Regret: how much more true risk the minimiser on a sample has than the best in its class."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from descent_lab import work
from descent_lab.models.fitting.fit import fit
from descent_lab.models.generators import Generator
from descent_lab.models.model import Model, ModelConfig
from descent_lab.objective import Array

_LOWER = "the sample sizes or `resamples`"
_BAND = {"low": 0.1, "median": 0.5, "high": 0.9}
_HALF_WIDTH = {"least_squares": 1.5}
_POINTS_AT_ONCE = 4096


@dataclass(frozen=True)
class Experiment:
    generator: Generator
    config: ModelConfig
    seed: int
    resamples: int

    @cached_property
    def best(self) -> Array:
        return self.generator.best(self.config)

    @cached_property
    def least_risk(self) -> float:
        return self._risk(self.best)

    def _risk(self, point: Array) -> float:
        return float(self.generator.risk(self.config, point[None])[0])

    def _sample(self, size: int, index: int) -> Model:
        random = np.random.default_rng([self.seed, size, index])
        return Model(self.config, self.generator.sample(random, size))

    def _claim(self, sizes: list[int]) -> None:
        """Refuse at once what the fits, claiming one by one, would refuse only after minutes."""
        work.claim(self.resamples * sum(3e6 + 1000 * size for size in sizes), _LOWER)

    def _fits(self, size: int) -> list[dict[str, Any]]:
        fits = []
        for index in range(self.resamples):
            found = fit(self._sample(size, index))
            risk = self._risk(found.point) if found.exists else None
            fits.append(
                {
                    "exists": found.exists,
                    "weights": found.point if found.exists else None,
                    "empirical_risk": found.loss,
                    "true_risk": risk,
                    "regret": None if risk is None else max(risk - self.least_risk, 0),
                }
            )
        return fits

    def _shared_fields(self, missing: int, samples: int) -> dict[str, Any]:
        message = f"The best weights in this class have a true risk of {self.least_risk:.4g}."
        if missing:
            cause = "are separable, and have no minimiser"
            if self.config.name != "logistic":
                cause = "have no minimiser that could be proved"
            message += f" {missing:,} of the {samples:,} samples {cause}."
        return {
            "variables": [f"w{index}" for index in range(len(self.best))],
            "best": {"weights": self.best, "risk": self.least_risk},
            "message": message,
        }

    def at_size(self, size: int, window: Array | None, resolution: int) -> dict[str, Any]:
        self._claim([size])
        first, fits = self._sample(size, 0), self._fits(size)
        missing = sum(not entry["exists"] for entry in fits)
        sample = {
            "model": self.config.name,
            "features": first.data.features,
            "labels": first.data.labels,
        }
        return self._shared_fields(missing, len(fits)) | {
            "sample": sample | ({} if first.data.classes else {"degree": self.config.degree}),
            "fits": fits,
            "without_minimiser": missing,
            "landscape": self._landscape(first, window, resolution)
            if first.dimension > 1
            else None,
        }

    def _landscape(self, sample: Model, window: Array | None, resolution: int) -> dict[str, Any]:
        work.claim(resolution**2 * (sample.cost + 4000), "`n` or `resolution`")
        if window is None:
            window = self.best[:2, None] + _HALF_WIDTH.get(self.config.name, 3) * np.array([-1, 1])
        axes = [np.linspace(low, high, resolution) for low, high in window]
        points = np.tile(self.best, (resolution**2, 1))
        points[:, :2] = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
        parts = np.split(points, range(_POINTS_AT_ONCE, len(points), _POINTS_AT_ONCE))
        risks = np.concatenate([self.generator.risk(self.config, part) for part in parts])
        return {
            "axes": axes,
            "slice": sample.dimension > 2,
            "true_values": risks.reshape(resolution, -1),
            "empirical_values": sample.values(points).reshape(resolution, -1),
        }

    def against_size(self, sizes: list[int]) -> dict[str, Any]:
        self._claim(sizes)
        regrets = np.array(
            [[f["regret"] if f["exists"] else np.inf for f in self._fits(size)] for size in sizes]
        )
        missing = np.isinf(regrets).sum(axis=1)
        band = {
            name: np.quantile(regrets, share, axis=1, method="inverted_cdf")
            for name, share in _BAND.items()
        }
        fields = self._shared_fields(int(missing.sum()), regrets.size)
        if missing.any():
            fields["message"] += " They count as infinite regret."
        return fields | band | {"sizes": sizes, "without_minimiser": missing}
