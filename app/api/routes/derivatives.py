from typing import Any

from fastapi import Request, Response

from app.api.requests import FunctionRequest
from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.strict import example
from descent_lab.formula.equations import derivative_equations, no_derivatives
from descent_lab.formula.formula import Formula

router = new_router("Functions")


class DerivativesRequest(FunctionRequest):
    model_config = example({"function": "x^4 - 4x^3 + 8x + 1"})


@router.post("/derivatives")
async def derivatives(body: DerivativesRequest, request: Request) -> Response:
    """The tidied `derivatives`: for each variable, a whole equation as `latex` and `mathml`.

    The list is empty, with a `reason`, for a model on data or a derivative too long to read.
    `caveat` warns when f has corners.
    """

    def task() -> dict[str, Any]:
        subject = body.subject()
        if isinstance(subject.objective, Formula):
            return subject.reply(**derivative_equations(subject.objective.reading))
        return subject.reply(**no_derivatives("A model's gradient is a mean over its examples."))

    return await answer(request, task)
