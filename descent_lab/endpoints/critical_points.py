"""Every critical point in a window, and the lowest point."""

from typing import Any

from pydantic import Field

from descent_lab import work
from descent_lab.analysis.critical import CriticalPoints, find_critical_points
from descent_lab.analysis.critical.global_minimum import Everywhere, lowest_everywhere
from descent_lab.analysis.critical.results import Kind, RegionKind
from descent_lab.analysis.critical.summary import summary
from descent_lab.analysis.critical.theory import points_by_theory
from descent_lab.analysis.exact.closed_forms import closed_forms
from descent_lab.formula.formula import Formula
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.pictured import OnLandscape
from descent_lab.schema.records import Matrix, Number, Record, Table, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.requests import WindowRequest
from descent_lab.schema.results import FunctionResult, Window
from descent_lab.schema.strict import example


class CriticalPointsRequest(WindowRequest):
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
    everywhere: bool | None = Field(
        description="Whether no point within the bounds is lower, inside the window or not."
    )
    everywhere_reason: str
    lower_at: Vector | None
    lower_value: Number | None
    unbounded: bool = Field(description="Whether f is proved to fall without bound.")


class CriticalPointsResult(FunctionResult, OnLandscape):
    domain: Matrix
    settings: Window
    points: list[CriticalPoint]
    complete: bool
    unresolved: Table
    regions: list[OpenRegion]
    minimum: WindowMinimum | None
    message: str


def described_minimum(found: CriticalPoints, beyond: Everywhere) -> dict[str, Any] | None:
    if found.unbounded:
        return None
    unknown = {"value": None, "at": [], "on_boundary": False, "proved": False, "bounds": [None] * 2}
    return (vars(found.minimum) if found.minimum else unknown) | {
        "everywhere": beyond.holds,
        "everywhere_reason": beyond.reason,
        "lower_at": beyond.lower_at,
        "lower_value": beyond.lower_value,
        "unbounded": beyond.unbounded,
    }


@endpoint(CriticalPointsRequest, CriticalPointsResult, "Analysis")
def critical_points(request: CriticalPointsRequest) -> Reply:
    """The critical `points` in the window, whether that list is `complete`, and the `minimum`.

    `unresolved` has a box around each part that may hold more, such as a line of minima, and
    `regions` describes those parts. `minimum` is null when f is unbounded below in the window.
    """
    subject = request.subject()
    objective, scope = subject.objective, request.scope(subject)
    if isinstance(objective, Formula):
        found = find_critical_points(objective, scope.allowed)
    else:
        found = points_by_theory(objective, scope.allowed)
    beyond = lowest_everywhere(subject.problem, scope.allowed)
    work.claim(3e3 * len(found.points))
    forms: list[list[str] | None] = [None] * len(found.points)
    if request.exact and isinstance(objective, Formula):
        forms = closed_forms(objective, [point.at for point in found.points])
    return subject.reply(
        domain=scope.window,
        settings={"domain": scope.window},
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
        minimum=described_minimum(found, beyond),
        message=summary(found, beyond, scope.is_cut),
    )
