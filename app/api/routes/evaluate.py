from typing import Any

from fastapi import Request, Response

from app.api.requests import FunctionRequest
from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.strict import Points, example
from descent_lab import work

router = new_router("Functions")


class EvaluateRequest(FunctionRequest):
    points: Points
    hessians: bool = True

    model_config = example({"function": "x1^2 + 2x2^4", "points": [[3, -1]]})


@router.post("/evaluate")
async def evaluate(body: EvaluateRequest, request: Request) -> Response:
    """`values`, `gradients` and `hessians`, one for each point; null where there is none."""

    def task() -> dict[str, Any]:
        subject = body.subject()
        objective, count = subject.objective, len(body.points)
        passes = 1 + 2 * objective.dimension * body.hessians
        advice = "the number of points, or set `hessians` to false"
        work.claim_reply(count * (1 + objective.dimension) * (1 + passes // 2), advice)
        work.claim(count * (passes * objective.cost + 200), advice)
        points = subject.points(body.points, "points")
        values, gradients = objective.gradients(points)
        hessians = objective.hessians(points) if body.hessians else None
        return subject.reply(values=values, gradients=gradients, hessians=hessians)

    return await answer(request, task)
