"""The best weights of a model."""

from typing import Literal

from pydantic import Field

from descent_lab.models.fitting.fit import fit as solve
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.model_request import ModelRequest
from descent_lab.schema.pictured import Pictured
from descent_lab.schema.records import Number, Record, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.results import (
    FunctionResult,
)


class BestFound(Record):
    weights: Vector
    loss: Number
    error_rate: float | None


class FitResult(FunctionResult, Pictured):
    exists: bool | None
    weights: Vector | None
    loss: Number | None = Field(description="The minimum, or the infimum where there is none.")
    error_rate: float | None
    unique: bool
    rounding_error: Number
    separation: Literal["complete", "quasi"] | None
    best_found: BestFound | None
    message: str


@endpoint(ModelRequest, FitResult, "Data")
def fit(request: ModelRequest) -> Reply:
    """The weights with the least loss. `exists` is false if there are none, null if not known."""
    model = request.function.objective()
    found = solve(model)
    reached = {
        "weights": found.point,
        "loss": model.values(found.point[None])[0],
        "error_rate": model.error_rate(found.point),
    }
    return model.describe() | {
        "exists": found.exists,
        "weights": found.point if found.exists else None,
        "loss": found.loss,
        "error_rate": None if found.exists is None else reached["error_rate"],
        "unique": found.unique,
        "rounding_error": found.rounding_error,
        "separation": found.separation,
        "best_found": None if found.exists else reached,
        "message": found.message,
    }
