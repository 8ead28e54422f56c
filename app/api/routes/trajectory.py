import csv
import io
from typing import Any, Literal

import numpy as np
from fastapi import Request, Response
from pydantic import Field

from app.api.query import from_query, query_schema
from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.start_request import StartRequest
from app.api.strict import example
from descent_lab import work
from descent_lab.analysis.runs.narration import judge
from descent_lab.objective import Objective
from descent_lab.optimizers.runner import batches
from descent_lab.optimizers.schedules import rate_factors
from descent_lab.optimizers.settings import Settings
from descent_lab.optimizers.trajectory import Trajectory, descend

router = new_router("Descent")

_EXAMPLE: dict[str, Any] = {
    "function": "x^2 + 2y^4",
    "start": [3, -1],
    "learning_rate": 0.1,
    "steps": 10,
}


class TrajectoryRequest(StartRequest):
    details: bool = Field(
        False, description="Add `rates`, `used_gradients`, `memory` and `batches`."
    )
    format: Literal["json", "csv"] = "json"

    model_config = example(_EXAMPLE)


def _as_csv(objective: Objective, run: Trajectory) -> Response:
    work.claim(1000 * 2 * run.points.size, "`steps`")
    measured = np.full((len(run.points), 1 + objective.dimension), np.nan)
    measured[run.recorded] = np.column_stack([run.values, run.gradients])
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["step", *objective.variables, "f", *(f"df/d{v}" for v in objective.variables)])
    for step, row in enumerate(np.hstack([run.points, measured]).tolist()):
        writer.writerow([step, *(number if np.isfinite(number) else "" for number in row)])
    headers = {"Content-Disposition": 'attachment; filename="trajectory.csv"'}
    return Response(text.getvalue().encode("utf-8-sig"), headers=headers, media_type="text/csv")


def _data_fields(objective: Objective, settings: Settings, run: Trajectory) -> dict[str, Any]:
    size = settings.batch(objective) or objective.examples
    epochs, rest = np.divmod(run.recorded, -(-objective.examples // size))
    return {"recorded": run.recorded, "examples_seen": epochs * objective.examples + rest * size}


def _details(
    objective: Objective, settings: Settings, run: Trajectory, ball: int
) -> dict[str, Any]:
    used, *memory = np.ascontiguousarray(run.trace.transpose(1, 0, 2))
    return {
        "rates": settings.learning_rate
        * rate_factors(settings.schedule, settings.steps)[: run.steps],
        "used_gradients": used,
        "memory": dict(zip(settings.optimizer.state.values(), memory, strict=True)),
        "batches": batches(objective, settings, ball, run.steps)
        if settings.batch(objective)
        else None,
    }


def _trajectory(body: TrajectoryRequest) -> dict[str, Any] | Response:
    subject = body.subject()
    objective, window = subject.objective, subject.window(body.domain)
    start = body.start_on(subject, body.start)
    settings = body.settings(subject, start[None])
    run = descend(objective, settings, start, body.ball, body.details)
    if body.format == "csv":
        return _as_csv(objective, run)
    verdict = judge(objective, settings, run, window, body.classify)
    reply = subject.reply(
        status=run.ending.status,
        outcome=verdict.outcome,
        message=verdict.message,
        basin=verdict.basin and verdict.basin.describe(),
        stable_rate=verdict.rate_limit,
        evaluations=run.evaluations,
        settings=settings.echo() | {"start": start, "domain": window},
        points=run.points,
        values=run.values,
        gradients=run.gradients,
    )
    if objective.examples:
        reply |= _data_fields(objective, settings, run)
        if len(run.recorded) <= run.steps:
            note = "To save time, the full loss is given only at the steps in `recorded`."
            reply["notes"] = [*reply["notes"], note]
    return reply | (_details(objective, settings, run, body.ball) if body.details else {})


@router.post("/trajectory")
async def trajectory(body: TrajectoryRequest, request: Request) -> Response:
    """Roll one ball: its `points`, `values` and `gradients`, and how the run ended."""
    return await answer(request, lambda: _trajectory(body))


@router.get(
    "/trajectory",
    openapi_extra=query_schema(
        TrajectoryRequest, {"function": "x^2+2y^4", "start": "3,-1", "steps": "10"}
    ),
)
async def trajectory_by_url(request: Request) -> Response:
    """The same as POST, with the fields in the query. In a URL, write `%2B` for a plus."""
    return await answer(request, lambda: _trajectory(from_query(request, TrajectoryRequest)))
