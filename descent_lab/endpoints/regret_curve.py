"""Regret against the size of the sample."""

from pydantic import Field

from descent_lab import limits
from descent_lab.endpoints.regret import ExperimentRequest, ExperimentResult, Resamples, Size
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.pictured import Pictured
from descent_lab.schema.records import Counts, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.strict import example


class CurveRequest(ExperimentRequest):
    sizes: list[Size] = Field(
        default=[10, 20, 50, 100, 200, 500, 1000],
        min_length=1,
        max_length=limits.LEVELS,
        description="The sample sizes to try.",
    )
    resamples: Resamples = Field(default=40, description="How many samples to fit at each size.")

    model_config = example({"generator": "noisy_line", "sizes": [10, 100]})


class CurveResult(ExperimentResult, Pictured):
    sizes: Counts = Field(description="The sample sizes.")
    low: Vector = Field(description="The regret's 10th percentile at each size.")
    median: Vector = Field(description="Its median.")
    high: Vector = Field(description="Its 90th percentile.")
    without_minimiser: Counts = Field(
        description="How many samples have no f̂. They count as infinite regret, so a percentile "
        "that reaches one is null."
    )


@endpoint(CurveRequest, CurveResult, "Data")
def regret_curve(request: CurveRequest) -> Reply:
    """Regret against the sample size: its median over many samples, with a band."""
    return request.experiment().against_size(request.sizes)
