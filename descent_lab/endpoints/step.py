"""One step of a run, worked by hand."""

from pydantic import Field

from descent_lab import limits, work
from descent_lab.optimizers.explanation import take_step
from descent_lab.optimizers.typesetting import typeset, worked_rule
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.records import Number, Record, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.results import FunctionResult, RunSettings, Typeset
from descent_lab.schema.start_request import StartRequest, axis_of
from descent_lab.schema.strict import example

_TYPESETTING_WORK = 5e6


class StepRequest(StartRequest):
    step: int = Field(
        default=0, ge=0, le=limits.STEPS, description="The update from this point on."
    )
    variable: str | None = Field(
        default=None, description="Whose numbers to fill in; else the first's."
    )
    digits: int = Field(
        default=4, ge=1, le=17, description="Significant digits in the typeset lines."
    )

    model_config = example({"function": "quartic_bowl", "optimizer": "adam", "step": 2})


class Remembered(Record):
    symbol: str
    name: str
    before: Vector
    after: Vector


class RuleLine(Record):
    target: str
    rule: Typeset
    filled: str | None
    value: Number
    working: Typeset


class StepResult(FunctionResult):
    settings: RunSettings
    step: int
    variable: str
    rate: Number
    point: Vector
    value: Number
    gradient: Vector
    used_gradient: Vector
    next: Vector
    next_value: Number
    move: Vector
    plain_next: Vector = Field(description="Where plain gradient descent would have gone.")
    memory: list[Remembered]
    lines: list[RuleLine]


@endpoint(StepRequest, StepResult, "Descent")
def step(request: StepRequest) -> Reply:
    """One step of a run: the rule with its numbers filled in, `memory`, and the `next` point."""
    work.claim(_TYPESETTING_WORK)
    subject = request.subject()
    start, axis = request.checked_start(subject), axis_of(subject, request.variable)
    settings = request.settings(subject, start[None])
    step = take_step(subject.problem, settings, start, request.ball, request.step)
    return subject.reply(
        settings=settings.echo(subject.problem) | {"start": start},
        step=request.step,
        variable=subject.objective.variables[axis],
        rate=step.rate,
        point=step.point,
        value=step.value,
        gradient=step.gradient,
        used_gradient=step.estimate,
        next=step.next_point,
        next_value=subject.objective.values(step.next_point[None])[0],
        move=step.next_point - step.point,
        plain_next=step.point - step.rate * step.gradient,
        memory=[
            {
                "symbol": symbol,
                "name": name,
                "before": step.state_before[symbol],
                "after": step.state_after[symbol],
            }
            for symbol, name in settings.optimizer.state.items()
        ],
        lines=[
            {
                "target": line.target,
                "rule": typeset(line.rule),
                "filled": line.filled,
                "value": line.value,
                "working": typeset(line.working(request.digits)),
            }
            for line in worked_rule(settings, step, axis, request.digits)
        ],
    )
