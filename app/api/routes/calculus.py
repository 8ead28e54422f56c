from typing import Any

from fastapi import Request, Response
from pydantic import Field

from app.api.requests import FunctionRequest
from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.strict import Domain, example
from app.api.windows import window_or_frame
from descent_lab.analysis.critical import find_critical_points
from descent_lab.analysis.critical.summary import summary
from descent_lab.analysis.exact.calculus_table import table_rows
from descent_lab.errors import InvalidInput
from descent_lab.formula.equations import derivative_equations
from descent_lab.formula.formula import Formula

router = new_router("Analysis")


class CalculusRequest(FunctionRequest):
    domain: Domain | None = Field(None, description="The gallery's window, or one picked for f.")

    model_config = example({"function": "x^3 - 3x + y^2", "domain": [[-2, 2]] * 2})


@router.post("/calculus")
async def calculus(body: CalculusRequest, request: Request) -> Response:
    """Minimise by calculus: the `derivatives`, and a row in `points` for each critical point.

    A row has the place and value, their closed forms (`exact`, `exact_value`), the
    second-derivative `test` and a `conclusion`. Past 50 points, the highest are `omitted`.
    """

    def task() -> dict[str, Any]:
        subject = body.subject()
        formula = subject.objective
        if not isinstance(formula, Formula):
            message = "Calculus by hand needs a formula. For a model on data, use /fit."
            raise InvalidInput(message, "function")
        window = window_or_frame(subject, body.domain)
        equations = derivative_equations(formula.reading)
        found = find_critical_points(formula, window)
        rows = table_rows(formula, found.points)
        return subject.reply(
            **equations,
            domain=window,
            settings={"domain": window},
            points=rows,
            omitted=len(found.points) - len(rows),
            complete=found.complete,
            message=summary(found),
        )

    return await answer(request, task)
