"""A model scored on rows that it was not fitted to."""

from typing import Annotated

from pydantic import Field

from descent_lab import limits
from descent_lab.errors import InvalidInput
from descent_lab.models import sampling
from descent_lab.models.families import misplaced
from descent_lab.schema.data_fields import Seed
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.model_request import ModelRequest, on_hours_studied
from descent_lab.schema.pictured import Pictured
from descent_lab.schema.records import Counts, Number, Record, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.results import FunctionResult


class HeldOutRequest(ModelRequest):
    fraction: float = Field(default=0.3, gt=0, lt=1)
    degrees: list[Annotated[int, Field(ge=0, le=limits.DEGREE)]] | None = Field(
        default=None, min_length=1, max_length=limits.DEGREE + 1
    )
    seed: Seed = 0

    model_config = on_hours_studied(fraction=0.2)


class ScoredFit(Record):
    degree: int
    exists: bool | None
    weights: Vector
    message: str
    training_loss: Number
    training_error_rate: float | None
    held_out_loss: Number
    held_out_error_rate: float | None


class HeldOutResult(FunctionResult, Pictured):
    training_rows: Counts
    held_out_rows: Counts
    fits: list[ScoredFit]


@endpoint(HeldOutRequest, HeldOutResult, "Data")
def held_out(request: HeldOutRequest) -> Reply:
    """Fit a random part of the rows and score the rest, for one degree or several."""
    if request.degrees and (wrong := misplaced(request.function.model, "degree")):
        raise InvalidInput(wrong.replace("degree", "degrees", 1), "degrees")
    model = request.function.objective()
    degrees = request.degrees or [model.config.degree]
    return model.describe() | sampling.hold_out(model, request.fraction, degrees, request.seed)
