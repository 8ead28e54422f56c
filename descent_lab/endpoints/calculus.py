"""Minimising by hand: derivatives, critical points and their tests."""

from typing import Literal

from descent_lab.analysis.critical import find_critical_points
from descent_lab.analysis.critical.global_minimum import lowest_everywhere
from descent_lab.analysis.critical.summary import summary
from descent_lab.analysis.exact.calculus_table import table_rows
from descent_lab.endpoints.critical_points import ClassifiedPoint, WindowMinimum, described_minimum
from descent_lab.endpoints.derivatives import DerivativesResult
from descent_lab.errors import InvalidInput
from descent_lab.formula.equations import derivative_equations
from descent_lab.formula.formula import Formula
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.pictured import OnLandscape
from descent_lab.schema.records import Matrix, Number, Record, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.requests import WindowRequest
from descent_lab.schema.results import Typeset, Window
from descent_lab.schema.strict import example


class CalculusRequest(WindowRequest):
    model_config = example({"function": "x^3 - 3x + y^2", "domain": [[-2, 2]] * 2})


class ClosedForm(Typeset):
    text: str


class SecondDerivativeTest(Record):
    hessian: Matrix
    determinant: Number
    eigenvalues: Vector
    verdict: Literal["minimum", "maximum", "saddle", "inconclusive"]


class CalculusRow(ClassifiedPoint):
    exact: list[ClosedForm] | None
    exact_value: ClosedForm | None
    test: SecondDerivativeTest | None
    conclusion: str


class CalculusResult(DerivativesResult, OnLandscape):
    domain: Matrix
    settings: Window
    points: list[CalculusRow]
    omitted: int
    complete: bool
    minimum: WindowMinimum | None
    message: str


@endpoint(CalculusRequest, CalculusResult, "Analysis")
def calculus(request: CalculusRequest) -> Reply:
    """Minimise by calculus: the `derivatives`, and a row in `points` for each critical point.

    A row has the place and value, their closed forms (`exact`, `exact_value`), the
    second-derivative `test` and a `conclusion`. Past 50 points, the highest are `omitted`.
    """
    subject = request.subject()
    formula = subject.objective
    if not isinstance(formula, Formula):
        message = "Calculus by hand needs a formula. For a model on data, use /fit."
        raise InvalidInput(message, "function")
    scope = request.scope(subject)
    equations = derivative_equations(formula.reading)
    found = find_critical_points(formula, scope.allowed)
    beyond = lowest_everywhere(subject.problem, scope.allowed)
    allowed = "within the bounds" * subject.problem.feasible.restricts
    lowest_of = (allowed or "anywhere") if beyond.holds else f"of the window {allowed}".strip()
    rows = table_rows(formula, found.points, lowest_of)
    return subject.reply(
        **equations,
        domain=scope.window,
        settings={"domain": scope.window},
        points=rows,
        omitted=len(found.points) - len(rows),
        complete=found.complete,
        minimum=described_minimum(found, beyond),
        message=summary(found, beyond, scope.is_cut),
    )
