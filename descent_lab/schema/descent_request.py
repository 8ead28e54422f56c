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
        nearest = difflib.get_close_matches(name.lower()[:40], names, 1, 0)[0]
        raise ValueError(f"Did you mean `{nearest}`? The choices are {', '.join(names)}.")

    return AfterValidator(check)


Whole = Annotated[int, Field(ge=0, le=2**53)]


class Method(Strict):
    """An optimizer with its settings."""

    optimizer: Annotated[str, _one_of(OPTIMIZERS)] = Field(
        default="gd", json_schema_extra={"enum": [*OPTIMIZERS]}
    )
    learning_rate: float | None = Field(
        default=None, ge=0, description="By default, one that is stable."
    )
    options: NamedNumbers | None = Field(default=None, description="The optimizer's own.")
    schedule: Annotated[str, _one_of(SCHEDULES)] = Field(
        default="constant", json_schema_extra={"enum": [*SCHEDULES]}
    )
    steps: int = Field(default=1000, ge=0, le=limits.STEPS, description="The most updates.")
    tolerance: float = Field(
        default=1e-8,
        ge=0,
        description="Stop once the gradient and the step are both this small; 0 never stops.",
    )
    noise: float | None = Field(
        default=None, ge=0, description="σ of Gaussian noise on each gradient component."
    )
    coordinates: int | None = Field(
        default=None, ge=1, description="Random partial derivatives per step."
    )
    batch_size: Whole | None = Field(default=None, ge=1, description="Examples per step, on data.")
    bounds: Bounds | None = Field(
        default=None, description="[low, high] for each variable; null is open."
    )
    seed: Whole = 0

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
    domain: Domain | None = Field(default=None, description="The window that 'global' is about.")
    classify: bool = Field(default=True, description="False skips the window's analysis.")
    ball: Whole = Field(
        default=0, description="Which random stream of the seed the (first) ball uses."
    )

    def subject(self) -> Subject:
        return super().subject().within(self.bounds)
