"""Experiments on a known distribution."""

from typing import Annotated, Any

from fastapi import Request, Response
from pydantic import Field

from app.api.data_fields import Seed, checked_window
from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.strict import Domain, Strict, example
from descent_lab import limits, work
from descent_lab.errors import InvalidInput
from descent_lab.models.families import Name
from descent_lab.models.generators import GENERATORS, GeneratorName
from descent_lab.models.model import ModelConfig
from descent_lab.models.regret import Experiment

router = new_router("Data")

Size = Annotated[int, Field(ge=1, le=limits.ROWS)]
Resamples = Annotated[int, Field(ge=1, le=limits.RESAMPLES)]


class ExperimentRequest(Strict):
    generator: GeneratorName = "two_bells"
    model: Name | None = None
    degree: int | None = Field(None, ge=0, le=limits.DEGREE)
    seed: Seed = 0
    resamples: Resamples = 30

    def experiment(self) -> Experiment:
        generator = GENERATORS[self.generator]
        name = self.model or generator.models[0]
        if name not in generator.models:
            listed = ", ".join(generator.models)
            raise InvalidInput(f"The models for `{self.generator}` are: {listed}.", "model")
        if self.degree is not None and name != "least_squares":
            raise InvalidInput(f"`degree` applies to `least_squares`, not to `{name}`.", "degree")
        config = ModelConfig(name, degree=1 if self.degree is None else self.degree)
        return Experiment(generator, config, self.seed, self.resamples)


class RegretRequest(ExperimentRequest):
    n: Size = 30
    domain: Domain | None = None
    resolution: int = Field(60, ge=2, le=limits.GRID_SIDE)

    model_config = example({"n": 20, "resamples": 5, "resolution": 5})


class CurveRequest(ExperimentRequest):
    sizes: list[Size] = Field(
        [10, 20, 50, 100, 200, 500, 1000], min_length=1, max_length=limits.LEVELS
    )
    resamples: Resamples = 40

    model_config = example({"generator": "noisy_line", "sizes": [10, 100]})


@router.post("/regret")
async def regret(body: RegretRequest, request: Request) -> Response:
    """The true and empirical risk over the weights, f*, and f̂ for each of many samples."""

    def task() -> dict[str, Any]:
        work.claim_reply(2 * body.resolution**2 + 3 * body.n, "`n` or `resolution`")
        window = checked_window(body.domain, ["w0", "w1"], "domain")
        return body.experiment().at_size(body.n, window, body.resolution)

    return await answer(request, task)


@router.post("/regret-curve")
async def regret_curve(body: CurveRequest, request: Request) -> Response:
    """Regret against the sample size: its median over many samples, with a band."""
    return await answer(request, lambda: body.experiment().against_size(body.sizes))
