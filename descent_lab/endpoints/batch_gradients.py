"""The gradients of random batches."""

from pydantic import Field

from descent_lab import limits
from descent_lab.models import sampling
from descent_lab.problem import Problem
from descent_lab.schema.data_fields import Seed
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.model_request import ModelRequest, on_hours_studied
from descent_lab.schema.records import Counts, Matrix, Number, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.requests import Subject
from descent_lab.schema.results import FunctionResult
from descent_lab.schema.strict import Point


class BatchRequest(ModelRequest):
    weights: Point = Field(description="The point at which to take the gradients.")
    batch_size: int = Field(default=1, ge=1, description="Examples per batch.")
    count: int = Field(default=20, ge=1, le=limits.POINTS, description="How many batches to draw.")
    seed: Seed = Field(default=0, description="Fixes the shuffling.")

    model_config = on_hours_studied(weights=[0, 0], batch_size=2, count=5)


class BatchResult(FunctionResult):
    gradient: Vector = Field(description="The true gradient.")
    batches: list[Counts] = Field(description="The rows of each batch, cut from shuffled epochs.")
    gradients: Matrix = Field(
        description="One for each batch. Weighted by size, those of one epoch average to "
        "`gradient`."
    )
    spread: Number = Field(description="Their root-mean-square distance from `gradient`.")


@endpoint(BatchRequest, BatchResult, "Data")
def batch_gradients(request: BatchRequest) -> Reply:
    """The gradients of random batches at one point, beside the true gradient."""
    model = request.function.objective()
    point = Subject(Problem.of(model), None).point(request.weights, "weights")
    fan = sampling.batch_gradients(model, point, request.batch_size, request.count, request.seed)
    return model.describe() | fan
