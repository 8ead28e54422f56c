"""The chord and tangent inequalities between two points."""

from pydantic import Field

from descent_lab.analysis.chords import examine_chord
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.pictured import Pictured
from descent_lab.schema.records import Matrix, Number, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.requests import FunctionRequest
from descent_lab.schema.results import FunctionResult
from descent_lab.schema.strict import Point, example


class ChordRequest(FunctionRequest):
    a: Point
    b: Point
    lambda_: float = Field(default=0.5, ge=0, le=1, description="The weight of `a`.")

    model_config = example({"function": "x^4 - 4x^3 + 8x + 1", "a": -0.5, "b": 2.5, "lambda": 0.5})


class ChordResult(FunctionResult, Pictured):
    lambda_: float
    point: Vector
    a_value: Number
    b_value: Number
    function_value: Number
    chord_value: Number
    holds: bool | None
    violations: Matrix = Field(description="The ranges of λ where the curve is above the chord.")
    tangent_value: Number
    tangent_holds: bool | None
    message: str
    lambdas: Vector
    curve: Vector
    chord_line: Vector
    tangent_line: Vector


@endpoint(ChordRequest, ChordResult, "Analysis")
def chord(request: ChordRequest) -> Reply:
    """Test f(λa + (1-λ)b) ≤ λf(a) + (1-λ)f(b), and f(b) ≥ f(a) + ∇f(a)·(b - a).

    The verdicts allow for rounding, and are null where a side has no value.
    """
    subject = request.subject()
    a, b = subject.point(request.a, "a"), subject.point(request.b, "b")
    return subject.reply(**examine_chord(subject.objective, a, b, request.lambda_))
