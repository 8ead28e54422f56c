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
        default=[10, 20, 50, 100, 200, 500, 1000], min_length=1, max_length=limits.LEVELS
    )
    resamples: Resamples = 40

    model_config = example({"generator": "noisy_line", "sizes": [10, 100]})


class CurveResult(ExperimentResult, Pictured):
    sizes: Counts
    low: Vector = Field(description="The 10th percentile; `high` is the 90th.")
    median: Vector
    high: Vector
    without_minimiser: Counts


@endpoint(CurveRequest, CurveResult, "Data")
def regret_curve(request: CurveRequest) -> Reply:
    """Regret against the sample size: its median over many samples, with a band."""
    return request.experiment().against_size(request.sizes)
