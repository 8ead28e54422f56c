from typing import Any

from fastapi import Request, Response
from pydantic import Field

from app.api.requests import FunctionRequest
from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.strict import Domain, example
from app.api.windows import window_or_frame
from descent_lab import work
from descent_lab.analysis.critical import CriticalPoints, find_critical_points
from descent_lab.analysis.critical.summary import summary
from descent_lab.analysis.critical.theory import survey_by_theory
from descent_lab.analysis.exact.closed_forms import closed_forms
from descent_lab.formula.formula import Formula

router = new_router("Analysis")


class CriticalPointsRequest(FunctionRequest):
    domain: Domain | None = Field(None, description="The gallery's window, or one picked for f.")
    exact: bool = Field(True, description="False skips the closed forms.")

    model_config = example({"function": "x^4 - 4x^3 + 8x + 1", "domain": [[-2, 4]]})


def _minimum(found: CriticalPoints) -> dict[str, Any] | None:
    if found.minimum:
        return vars(found.minimum)
    unknown = {"value": None, "at": [], "on_boundary": False, "proved": False, "bounds": [None] * 2}
    return None if found.unbounded else unknown


@router.post("/critical-points")
async def critical_points(body: CriticalPointsRequest, request: Request) -> Response:
    """The critical `points` in the window, whether that list is `complete`, and the `minimum`.

    `unresolved` has a box around each part that may hold more, such as a line of minima, and
    `regions` describes those parts. `minimum` is null when f is unbounded below in the window.
    """

    def task() -> dict[str, Any]:
        subject = body.subject()
        objective, window = subject.objective, window_or_frame(subject, body.domain)
        if isinstance(objective, Formula):
            found = find_critical_points(objective, window)
        else:
            found = survey_by_theory(objective, window)
        work.claim(3e3 * len(found.points))
        forms: list[list[str] | None] = [None] * len(found.points)
        if body.exact and isinstance(objective, Formula):
            forms = closed_forms(objective, [point.at for point in found.points])
        return subject.reply(
            domain=window,
            settings={"domain": window},
            points=[
                {
                    "at": point.at,
                    "value": point.value,
                    "kind": point.kind,
                    "global": point.is_global,
                    "smooth": point.smooth,
                    "exact": form,
                    "reason": point.reason,
                }
                for point, form in zip(found.points, forms, strict=True)
            ],
            complete=found.complete,
            unresolved=found.unresolved,
            regions=[vars(region) for region in found.regions],
            minimum=_minimum(found),
            message=summary(found),
        )

    return await answer(request, task)
