"""A model scored on rows that it was not fitted to."""

from typing import Annotated

from pydantic import Field

from descent_lab import limits
from descent_lab.errors import InvalidInput
from descent_lab.models.families import misplaced
from descent_lab.models.sampling import HeldOut
from descent_lab.problem import Problem
from descent_lab.schema.data_fields import Seed
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.model_request import (
    ManyWeights,
    ModelRequest,
    Threshold,
    check_threshold,
    on_hours_studied,
)
from descent_lab.schema.pictured import Pictured
from descent_lab.schema.records import Counts, Number, Record, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.requests import Subject
from descent_lab.schema.results import FunctionResult


class HeldOutRequest(ModelRequest):
    fraction: float = Field(default=0.3, gt=0, lt=1)
    degrees: list[Annotated[int, Field(ge=0, le=limits.DEGREE)]] | None = Field(
        default=None, max_length=limits.DEGREE + 1, description="An empty list asks for no fit."
    )
    weights: ManyWeights | None = Field(default=None, description="Your own, to score as well.")
    threshold: Threshold = 0.5
    seed: Seed = 0

    model_config = on_hours_studied(fraction=0.2)


class Scores(Record):
    weights: Vector
    training_loss: Number
    training_error_rate: float | None
    held_out_loss: Number
    held_out_error_rate: float | None


class ScoredFit(Scores):
    degree: int
    exists: bool | None
    message: str
    rounding_error: Number


class HeldOutResult(FunctionResult, Pictured):
    training_rows: Counts
    held_out_rows: Counts
    fits: list[ScoredFit]
    scores: list[Scores]


@endpoint(HeldOutRequest, HeldOutResult, "Data")
def held_out(request: HeldOutRequest) -> Reply:
    """Fit a random part of the rows and score the rest, for one degree or several."""
    if request.degrees and (wrong := misplaced(request.function.model, "degree")):
        raise InvalidInput(wrong.replace("degree", "degrees", 1), "degrees")
    model = request.function.objective()
    check_threshold(model, request.threshold)
    points = (
        [*Subject(Problem.of(model), None).points(request.weights, "weights")]
        if request.weights
        else []
    )
    degrees = [model.config.degree] if request.degrees is None else request.degrees
    split = HeldOut(model, request.fraction, request.seed, request.threshold)
    scored = {"fits": [*map(split.fit, degrees)], "scores": [*map(split.scores, points)]}
    return model.describe() | split.describe() | scored
