"""What given weights predict."""

from typing import Annotated

import numpy as np
from pydantic import Field

from descent_lab import limits, work
from descent_lab.errors import InvalidInput
from descent_lab.models import predictions
from descent_lab.models.model import Model
from descent_lab.problem import Problem
from descent_lab.schema.data_fields import checked_window
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.model_request import (
    ManyWeights,
    ModelRequest,
    Threshold,
    check_threshold,
    on_hours_studied,
)
from descent_lab.schema.records import Matrix, Number, Record, Table, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.requests import Subject
from descent_lab.schema.results import FunctionResult
from descent_lab.schema.strict import Domain


class PredictRequest(ModelRequest):
    weights: ManyWeights
    over: list[Annotated[int, Field(ge=0)]] | None = Field(default=None, min_length=1, max_length=2)
    window: Domain | None = None
    resolution: int | None = Field(default=None, ge=2, le=limits.GRID_SIDE)
    threshold: Threshold = 0.5
    per_example: bool = False

    model_config = on_hours_studied(weights=[-4, 1.5], resolution=5)

    def features_over(self, model: Model) -> list[int]:
        count = len(model.mean)
        over = self.over or [0, 1][: min(count, 2 if model.data.classes else 1)]
        if max(over) >= count or len(set(over)) < len(over):
            raise InvalidInput(f"`over` takes different features, from 0 to {count - 1}.", "over")
        return over


class Prediction(Record):
    values: Table
    regions: Table | None
    boundary: Table | None
    error_rate: float | None
    confusion: Table | None
    loss: Number
    predicted: Table | None = None
    probabilities: Vector | None = None


class PredictResult(FunctionResult):
    over: list[int]
    window: Matrix
    axes: Matrix
    held: Vector = Field(description="The means at which the other features are held.")
    predictions: list[Prediction]


@endpoint(PredictRequest, PredictResult, "Data")
def predict(request: PredictRequest) -> Reply:
    """The fitted curve or decision boundary of given weights, with their confusion counts."""
    model = request.function.objective()
    points = Subject(Problem.of(model), None).points(request.weights, "weights")
    check_threshold(model, request.threshold)
    over = request.features_over(model)
    window = checked_window(request.window, [f"feature {index}" for index in over], "window")
    if window is None:
        window = predictions.default_window(model, over)
    resolution = request.resolution or (200 if len(over) == 1 else 48)
    cells, advice = resolution ** len(over), "`resolution` or the number of `weights`"
    work.claim_reply(len(points) * 2 * (cells + request.per_example * model.examples), advice)
    columns = max(len(points) * model.outputs, model.inputs.shape[1], len(model.mean))
    if cells * columns > limits.REPLY_NUMBERS:
        raise InvalidInput(f"This grid is too large for this model. Lower {advice}.", "resolution")
    each = model.cost / model.examples + 30 * model.outputs
    work.claim(len(points) * (2e5 + each * (cells + model.examples)), advice)
    work.claim(10 * cells * model.dimension, advice)
    axes = np.array([np.linspace(low, high, resolution) for low, high in window])
    found = predictions.predict(model, points, over, axes, request.threshold, request.per_example)
    return model.describe() | {"over": over, "window": window, "axes": axes} | found
