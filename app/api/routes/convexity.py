from typing import Any

from fastapi import Request, Response

from app.api.requests import FunctionRequest
from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.strict import Domain, example
from app.api.windows import window_or_frame
from descent_lab.analysis.convexity.verdict import decide

router = new_router("Analysis")


class ConvexityRequest(FunctionRequest):
    domain: Domain | None = None

    model_config = example({"function": "sqrt(1 + x^2)", "domain": [[-10, 10]]})


@router.post("/convexity")
async def convexity(body: ConvexityRequest, request: Request) -> Response:
    """A `verdict` on the window, with its `reason`.

    `convex` is proved. `not_convex` comes with a failing chord, the `witness`. Anything else is
    `undecided`.
    """

    def task() -> dict[str, Any]:
        subject = body.subject()
        window = window_or_frame(subject, body.domain)
        return subject.reply(domain=window, **decide(subject.objective, window))

    return await answer(request, task)
