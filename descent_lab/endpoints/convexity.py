"""Whether a function is convex on a window."""

from typing import Literal

from pydantic import Field

from descent_lab.analysis.convexity.verdict import decide
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.pictured import OnLandscape
from descent_lab.schema.records import Matrix, Number, Record, Table, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.requests import WindowRequest
from descent_lab.schema.results import FunctionResult
from descent_lab.schema.strict import example


class ConvexityRequest(WindowRequest):
    model_config = example({"function": "sqrt(1 + x^2)", "domain": [[-10, 10]]})


class FailingChord(Record):
    """At `point`, f is above the chord, or has no value."""

    a: Vector
    b: Vector
    lambda_: float
    point: Vector
    function_value: Number
    chord_value: Number


class CurvatureBounds(Record):
    """Proved bounds on the Hessian's eigenvalues, with 1/upper and 2/upper."""

    lower: Number
    upper: Number
    safe_rate: Number | None
    stable_below: Number | None


class CurvesDown(Record):
    """From samples: `ranges` of one variable, or a `mask` on the `axes` of two."""

    ranges: Matrix | None = None
    axes: Matrix | None = None
    mask: Table | None = None


class ConvexityResult(FunctionResult, OnLandscape):
    domain: Matrix
    verdict: Literal["convex", "not_convex", "undecided"]
    reason: str
    steps: list[str]
    witness: FailingChord | None
    everywhere: bool | None = Field(
        description="Whether f is convex on its whole domain, within the bounds."
    )
    everywhere_reason: str
    witness_outside: FailingChord | None
    strictly_convex: bool | None
    strongly_convex: bool | None
    concave: bool | None
    curvature: CurvatureBounds
    curves_down: CurvesDown | None


@endpoint(ConvexityRequest, ConvexityResult, "Analysis")
def convexity(request: ConvexityRequest) -> Reply:
    """A `verdict` on the window, with its `reason`.

    `convex` is proved. `not_convex` comes with a failing chord, the `witness`. Anything else is
    `undecided`. `everywhere` says the same of all points, inside the window or not.
    """
    subject = request.subject()
    window, allowed = request.scope(subject)
    return subject.reply(domain=window, **decide(subject.problem, allowed))
