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
    generator: GeneratorName = Field(default="two_bells", description="The distribution to sample.")
    model: ModelName | None = Field(
        default=None,
        description="One that suits the generator. By default it is the generator's first.",
    )
    degree: int | None = Field(
        default=None,
        ge=0,
        le=limits.DEGREE,
        description="The polynomial's degree, for `least_squares`.",
    )
    seed: Seed = Field(default=0, description="Fixes the samples.")
    resamples: Resamples = Field(default=30, description="How many samples to fit.")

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
    n: Size = Field(default=30, description="The rows of each sample.")
    domain: Domain | None = Field(
        default=None,
        description="The window of the first two weights. By default it is centred on f*, "
        "whatever the sample.",
    )
    resolution: int = Field(
        default=60, ge=2, le=limits.GRID_SIDE, description="Samples along each axis of `landscape`."
    )

    model_config = example({"n": 20, "resamples": 5, "resolution": 5})


class BestInClass(Record):
    weights: Vector = Field(description="The weights of f*.")
    risk: Number = Field(description="Its true risk.")


class ExperimentResult(Record):
    variables: list[str] = Field(description="The names of the weights.")
    best: BestInClass = Field(description="f*, the model with the least true risk.")
    message: str = Field(description="A summary in words.")


class SampleFit(Record):
    exists: bool | None = Field(
        description="As for `/fit`. Unless it is true, `weights`, `true_risk` and `regret` are "
        "null."
    )
    unique: bool = Field(description="As for `/fit`.")
    weights: Vector | None = Field(description="f̂, the minimiser that `/fit` gives on the sample.")
    empirical_risk: Number | None = Field(description="Its loss on the sample.")
    true_risk: Number | None = Field(description="Its expected loss on new data.")
    regret: Number | None = Field(description="Its true risk less that of f*.")


class RiskLandscape(Record):
    axes: Matrix = Field(description="The samples of the first two weights.")
    slice: bool = Field(description="Whether there are more weights, which are held at f*.")
    true_values: Matrix = Field(
        description="The true risk. Entry `[j][i]` is at `axes[0][i], axes[1][j]`."
    )
    empirical_values: Matrix = Field(description="The loss on the first sample.")


class RegretResult(ExperimentResult):
    sample: dict[str, Any] = Field(description="The first sample, as a model for `function`.")
    fits: list[SampleFit] = Field(
        description="One for each sample, the first being that of `sample`."
    )
    without_minimiser: int = Field(description="How many samples have no f̂.")
    landscape: RiskLandscape | None = Field(
        description="Both risks over the weights, or null with one weight."
    )


@endpoint(RegretRequest, RegretResult, "Data")
def regret(request: RegretRequest) -> Reply:
    """The true and empirical risk over the weights, f*, and f̂ for each of many samples."""
    work.claim_reply(2 * request.resolution**2 + 3 * request.n, "`n` or `resolution`")
    window = checked_window(request.domain, ["w0", "w1"], "domain")
    return request.experiment().at_size(request.n, window, request.resolution)
