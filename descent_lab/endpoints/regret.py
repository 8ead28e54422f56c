"""The regret of fitting a sample from a known distribution."""

from typing import Annotated, Any

from pydantic import Field

from descent_lab import limits, work
from descent_lab.errors import InvalidInput
from descent_lab.models.families import misplaced
from descent_lab.models.generators import GENERATORS, GeneratorName
from descent_lab.models.model import ModelConfig
from descent_lab.models.regret import Experiment
from descent_lab.schema.data_fields import Seed, checked_window
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.model_spec import ModelName
from descent_lab.schema.records import Matrix, Number, Record, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.strict import Domain, Strict, example

Size = Annotated[int, Field(ge=1, le=limits.ROWS)]
Resamples = Annotated[int, Field(ge=1, le=limits.RESAMPLES)]


class ExperimentRequest(Strict):
    generator: GeneratorName = "two_bells"
    model: ModelName | None = None
    degree: int | None = Field(default=None, ge=0, le=limits.DEGREE)
    seed: Seed = 0
    resamples: Resamples = 30

    def experiment(self) -> Experiment:
        generator = GENERATORS[self.generator]
        name = self.model or generator.models[0]
        if name not in generator.models:
            listed = ", ".join(generator.models)
            raise InvalidInput(f"The models for `{self.generator}` are: {listed}.", "model")
        if self.degree is not None and (wrong := misplaced(name, "degree")):
            raise InvalidInput(wrong, "degree")
        config = ModelConfig(name, degree=1 if self.degree is None else self.degree)
        return Experiment(generator, config, self.seed, self.resamples)


class RegretRequest(ExperimentRequest):
    n: Size = 30
    domain: Domain | None = None
    resolution: int = Field(default=60, ge=2, le=limits.GRID_SIDE)

    model_config = example({"n": 20, "resamples": 5, "resolution": 5})


class BestInClass(Record):
    weights: Vector
    risk: Number


class ExperimentResult(Record):
    variables: list[str]
    best: BestInClass
    message: str


class SampleFit(Record):
    exists: bool | None
    unique: bool
    weights: Vector | None
    empirical_risk: Number | None
    true_risk: Number | None
    regret: Number | None


class RiskLandscape(Record):
    axes: Matrix
    slice: bool
    true_values: Matrix
    empirical_values: Matrix


class RegretResult(ExperimentResult):
    sample: dict[str, Any] = Field(description="The first sample, as a model for `function`.")
    fits: list[SampleFit]
    without_minimiser: int
    landscape: RiskLandscape | None


@endpoint(RegretRequest, RegretResult, "Data")
def regret(request: RegretRequest) -> Reply:
    """The true and empirical risk over the weights, f*, and f̂ for each of many samples."""
    work.claim_reply(2 * request.resolution**2 + 3 * request.n, "`n` or `resolution`")
    window = checked_window(request.domain, ["w0", "w1"], "domain")
    return request.experiment().at_size(request.n, window, request.resolution)
