"""The fields that say how balls roll, shared by every endpoint that rolls them."""

import difflib
from collections.abc import Collection
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field

from descent_lab import limits
from descent_lab.objective import Array
from descent_lab.optimizers.default_rate import default_learning_rate
from descent_lab.optimizers.registry import OPTIMIZERS, RANDOMNESS
from descent_lab.optimizers.schedules import SCHEDULES
from descent_lab.optimizers.settings import Settings
from descent_lab.schema.requests import FunctionRequest, Subject
from descent_lab.schema.strict import Bounds, Domain, NamedNumbers, Strict


def _one_of(names: Collection[str]) -> Any:
    def check(name: str) -> str:
        if name.lower() in names:
            return name.lower()
        nearest = difflib.get_close_matches(name.lower()[:40], names, 1)
        guess = f"Did you mean `{nearest[0]}`? " if nearest else ""
        raise ValueError(f"{guess}The choices are {', '.join(names)}.")

    return AfterValidator(check)


Whole = Annotated[int, Field(ge=0, le=2**53)]


OptimizerName = Annotated[str, _one_of(OPTIMIZERS)]


class Method(Strict):
    """An optimizer with its settings."""

    optimizer: OptimizerName = Field(
        default="gd", json_schema_extra={"enum": [*OPTIMIZERS]}, description="The update rule."
    )
    learning_rate: float | None = Field(
        default=None,
        ge=0,
        description="η. By default, one that short trial runs find stable, or 1 for a method "
        "whose standard rate is 1.",
    )
    options: NamedNumbers | None = Field(
        default=None, description="The optimizer's own, such as `momentum`."
    )
    schedule: Annotated[str, _one_of(SCHEDULES)] = Field(
        default="constant",
        json_schema_extra={"enum": [*SCHEDULES]},
        description="How the rate changes during the run.",
    )
    steps: int = Field(default=1000, ge=0, le=limits.STEPS, description="The most updates to make.")
    tolerance: float = Field(
        default=1e-8,
        ge=0,
        description="Stop once the true gradient and the step are both this short. 0 never stops "
        "early.",
    )
    noise: float | None = Field(
        default=None,
        ge=0,
        description="The σ of Gaussian noise added to each component of the gradient.",
    )
    coordinates: int | None = Field(
        default=None,
        ge=1,
        description="Use only this many randomly chosen partial derivatives in each step, "
        "unscaled.",
    )
    batch_size: Whole | None = Field(
        default=None,
        ge=1,
        description="Examples per step, reshuffled each epoch. The last batch may be short.",
    )
    bounds: Bounds | None = Field(
        default=None,
        description="[low, high] for each variable, with null for an open side. Each step is "
        "projected into them.",
    )
    seed: Whole = Field(default=0, description="Fixes the random numbers.")

    def settings(self, subject: Subject, starts: Array) -> Settings:
        """Checked, with the defaults filled in. A default rate is stable for these `starts`."""
        objective, optimizer = subject.objective, OPTIMIZERS[self.optimizer]
        random = {name: getattr(self, name) for name in RANDOMNESS}
        if optimizer.random_by_default and all(value is None for value in random.values()):
            random |= {"batch_size": 1} if objective.examples else {"noise": 1.0}
        settings = Settings(
            optimizer=optimizer,
            learning_rate=self.learning_rate or 0.0,
            options=self.options or {},
            schedule=self.schedule,
            steps=self.steps,
            tolerance=self.tolerance,
            seed=self.seed,
            **random,
        )
        settings.check(subject.problem)
        if self.learning_rate is None:
            return replace(
                settings, learning_rate=default_learning_rate(subject.problem, settings, starts)
            )
        return settings

    def start_on(self, subject: Subject, raw: list[float] | None) -> Array:
        """The request's start, else the gallery's, else the origin, moved into the bounds."""
        if raw is not None:
            return subject.point(raw, "start")
        entry = subject.entry
        start = np.array(entry.starts[0], float) if entry else np.zeros(subject.objective.dimension)
        return subject.problem.feasible.project(start)


class DescentRequest(Method, FunctionRequest):
    domain: Domain | None = Field(
        default=None,
        description="The window that `outcome` and `global` are about. A gallery function brings "
        "its own.",
    )
    classify: bool = Field(
        default=True, description="False skips every proof, so that a path never waits for one."
    )
    ball: Whole = Field(
        default=0,
        description="Which of the seed's random streams the (first) ball uses. Ball i of a swarm "
        "is `ball: i`.",
    )

    def subject(self) -> Subject:
        return super().subject().within(self.bounds)
