"""Every critical point in a window, and the lowest point."""

from typing import Any

from pydantic import Field

from descent_lab import work
from descent_lab.analysis.critical import CriticalPoints, find_critical_points
from descent_lab.analysis.critical.results import Kind, RegionKind
from descent_lab.analysis.critical.summary import summary
from descent_lab.analysis.critical.theory import survey_by_theory
from descent_lab.analysis.exact.closed_forms import closed_forms
from descent_lab.formula.formula import Formula
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.records import Matrix, Number, Record, Table, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.requests import FunctionRequest
from descent_lab.schema.results import FunctionResult, Window
from descent_lab.schema.strict import Domain, example


class CriticalPointsRequest(FunctionRequest):
    domain: Domain | None = Field(
        default=None, description="The gallery's window, or one picked for f."
    )
    exact: bool = Field(default=True, description="False skips the closed forms.")

    model_config = example({"function": "x^4 - 4x^3 + 8x + 1", "domain": [[-2, 4]]})


class ClassifiedPoint(Record):
    at: Vector
    value: Number
    kind: Kind
    global_: bool | None = Field(description="Whether no point of the window is lower.")
    smooth: bool


class CriticalPoint(ClassifiedPoint):
    exact: list[str] | None
    reason: str


class OpenRegion(Record):
    box: Matrix
    kind: RegionKind
    samples: Matrix


class WindowMinimum(Record):
    value: Number | None
    at: Matrix
    on_boundary: bool
    proved: bool
    bounds: Vector = Field(description="These hold the infimum, proved or not.")


class CriticalPointsResult(FunctionResult):
    domain: Matrix
    settings: Window
    points: list[CriticalPoint]
    complete: bool
    unresolved: Table
    regions: list[OpenRegion]
    minimum: WindowMinimum | None
    message: str


def _minimum(found: CriticalPoints) -> dict[str, Any] | None:
    if found.minimum:
        return vars(found.minimum)
    unknown = {"value": None, "at": [], "on_boundary": False, "proved": False, "bounds": [None] * 2}
    return None if found.unbounded else unknown


@endpoint(CriticalPointsRequest, CriticalPointsResult, "Analysis")
def critical_points(request: CriticalPointsRequest) -> Reply:
    """The critical `points` in the window, whether that list is `complete`, and the `minimum`.

    `unresolved` has a box around each part that may hold more, such as a line of minima, and
    `regions` describes those parts. `minimum` is null when f is unbounded below in the window.
    """
    subject = request.subject()
    objective, window = subject.objective, subject.window_or_frame(request.domain)
    if isinstance(objective, Formula):
        found = find_critical_points(objective, window)
    else:
        found = survey_by_theory(objective, window)
    work.claim(3e3 * len(found.points))
    forms: list[list[str] | None] = [None] * len(found.points)
    if request.exact and isinstance(objective, Formula):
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
