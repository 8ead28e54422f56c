from typing import Any

from fastapi import Request, Response
from pydantic import Field

from app.api.requests import FunctionRequest
from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.strict import Point, example
from descent_lab.analysis.chords import examine_chord

router = new_router("Analysis")


class ChordRequest(FunctionRequest):
    a: Point
    b: Point
    share: float = Field(0.5, alias="lambda", ge=0, le=1, description="The weight of `a`.")

    model_config = example({"function": "x^4 - 4x^3 + 8x + 1", "a": -0.5, "b": 2.5, "lambda": 0.5})


@router.post("/chord")
async def chord(body: ChordRequest, request: Request) -> Response:
    """Test f(λa + (1-λ)b) ≤ λf(a) + (1-λ)f(b), and f(b) ≥ f(a) + ∇f(a)·(b - a).

    The verdicts allow for rounding, and are null where a side has no value.
    """

    def task() -> dict[str, Any]:
        subject = body.subject()
        a, b = subject.point(body.a, "a"), subject.point(body.b, "b")
        return subject.reply(**examine_chord(subject.objective, a, b, body.share))

    return await answer(request, task)
