"""What can be asked of a model on data, and not of a formula."""

from typing import Annotated, Any

import numpy as np
from fastapi import Request, Response
from pydantic import BeforeValidator, ConfigDict, Field

from app.api.data_fields import Seed, checked_window
from app.api.model_spec import HOURS_STUDIED, ModelSpec
from app.api.requests import Subject
from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.strict import Domain, Point, Strict, example
from descent_lab import limits, work
from descent_lab.errors import InvalidInput
from descent_lab.models import predictions, sampling
from descent_lab.models.fitting.fit import fit
from descent_lab.models.model import Model

router = new_router("Data")


def _on_hours_studied(**fields: Any) -> ConfigDict:
    return example({"function": HOURS_STUDIED, **fields})


def _no_formula(value: Any) -> Any:
    if isinstance(value, str):
        raise ValueError(
            'This takes a model on data, such as {"model": "logistic", "features": [[0.5], [1.5]], '
            '"labels": [0, 1]}. For the minimum of a formula, use /critical-points.'
        )
    return value


def _one_or_many(value: Any) -> Any:
    many = isinstance(value, list) and value and isinstance(value[0], list)
    return value if many else [value]


class ModelRequest(Strict):
    function: Annotated[ModelSpec, BeforeValidator(_no_formula)]

    model_config = _on_hours_studied()


class PredictRequest(ModelRequest):
    weights: Annotated[
        list[Point],
        Field(max_length=limits.PREDICTIONS, fail_fast=True),
        BeforeValidator(_one_or_many, json_schema_input_type=list[list[float]] | list[float]),
    ]
    over: list[Annotated[int, Field(ge=0)]] | None = Field(None, min_length=1, max_length=2)
    window: Domain | None = None
    resolution: int | None = Field(None, ge=2, le=limits.GRID_SIDE)
    threshold: float = Field(0.5, ge=0, le=1)
    per_example: bool = False

    model_config = _on_hours_studied(weights=[-4, 1.5], resolution=5)

    def features_over(self, model: Model) -> list[int]:
        count = len(model.mean)
        over = self.over or [0, 1][: min(count, 2 if model.data.classes else 1)]
        if max(over) >= count or len(set(over)) < len(over):
            raise InvalidInput(f"`over` takes different features, from 0 to {count - 1}.", "over")
        return over


class BatchRequest(ModelRequest):
    weights: Point
    batch_size: int = Field(1, ge=1)
    count: int = Field(20, ge=1, le=limits.POINTS)
    seed: Seed = 0

    model_config = _on_hours_studied(weights=[0, 0], batch_size=2, count=5)


class HeldOutRequest(ModelRequest):
    fraction: float = Field(0.3, gt=0, lt=1)
    degrees: list[Annotated[int, Field(ge=0, le=limits.DEGREE)]] | None = Field(
        None, min_length=1, max_length=limits.DEGREE + 1
    )
    seed: Seed = 0

    model_config = _on_hours_studied(fraction=0.2)


@router.post("/fit")
async def fit_model(body: ModelRequest, request: Request) -> Response:
    """The weights with the least loss. `exists` is false if there are none, null if not known."""

    def task() -> dict[str, Any]:
        model = body.function.objective()
        found = fit(model)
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
            "separation": found.separation,
            "best_found": None if found.exists else reached,
            "message": found.message,
        }

    return await answer(request, task)


@router.post("/predict")
async def predict(body: PredictRequest, request: Request) -> Response:
    """The fitted curve or decision boundary of given weights, with their confusion counts."""

    def task() -> dict[str, Any]:
        model = body.function.objective()
        points = Subject(model, None).points(body.weights, "weights")
        if body.threshold != 0.5 and len(model.data.classes) != 2:
            raise InvalidInput("`threshold` applies only when there are two classes.", "threshold")
        over = body.features_over(model)
        window = checked_window(body.window, [f"feature {index}" for index in over], "window")
        if window is None:
            window = predictions.default_window(model, over)
        resolution = body.resolution or (200 if len(over) == 1 else 48)
        cells, advice = resolution ** len(over), "`resolution` or the number of `weights`"
        work.claim_reply(len(points) * 2 * (cells + body.per_example * model.examples), advice)
        columns = max(len(points) * model.outputs, model.inputs.shape[1], len(model.mean))
        if cells * columns > limits.REPLY_NUMBERS:
            raise InvalidInput(
                f"This grid is too large for this model. Lower {advice}.", "resolution"
            )
        each = model.cost / model.examples + 30 * model.outputs
        work.claim(len(points) * (2e5 + each * (cells + model.examples)), advice)
        work.claim(10 * cells * model.dimension, advice)
        axes = np.array([np.linspace(low, high, resolution) for low, high in window])
        found = predictions.predict(model, points, over, axes, body.threshold, body.per_example)
        return model.describe() | {"over": over, "window": window, "axes": axes} | found

    return await answer(request, task)


@router.post("/batch-gradients")
async def batch_gradients(body: BatchRequest, request: Request) -> Response:
    """The gradients of random batches at one point, beside the true gradient."""

    def task() -> dict[str, Any]:
        model = body.function.objective()
        point = Subject(model, None).point(body.weights, "weights")
        fan = sampling.batch_gradients(model, point, body.batch_size, body.count, body.seed)
        return model.describe() | fan

    return await answer(request, task)


@router.post("/held-out")
async def held_out(body: HeldOutRequest, request: Request) -> Response:
    """Fit a random part of the rows and score the rest, for one degree or several."""
    if body.degrees and body.function.model != "least_squares":
        raise InvalidInput("`degrees` applies to `least_squares` alone.", "degrees")

    def task() -> dict[str, Any]:
        model = body.function.objective()
        degrees = body.degrees or [model.config.degree]
        return model.describe() | sampling.hold_out(model, body.fraction, degrees, body.seed)

    return await answer(request, task)
