from typing import Any

from fastapi import Request, Response
from pydantic import Field

from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.start_request import StartRequest, axis_of
from app.api.strict import example
from descent_lab import limits, work
from descent_lab.optimizers.explanation import take_step
from descent_lab.optimizers.typesetting import typeset, worked_rule

router = new_router("Descent")

_TYPESETTING_WORK = 5e6


class StepRequest(StartRequest):
    step: int = Field(0, ge=0, le=limits.STEPS, description="The update from this point on.")
    variable: str | None = Field(None, description="Whose numbers to fill in; else the first's.")
    digits: int = Field(4, ge=1, le=17, description="Significant digits in the typeset lines.")

    model_config = example({"function": "quartic_bowl", "optimizer": "adam", "step": 2})


def _step(body: StepRequest) -> dict[str, Any]:
    work.claim(_TYPESETTING_WORK)
    subject = body.subject()
    start, axis = body.checked_start(subject), axis_of(subject, body.variable)
    settings = body.settings(subject, start[None])
    step = take_step(subject.objective, settings, start, body.ball, body.step)
    return subject.reply(
        settings=settings.echo() | {"start": start},
        step=body.step,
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
                "working": typeset(line.working(body.digits)),
            }
            for line in worked_rule(settings, step, axis, body.digits)
        ],
    )


@router.post("/step")
async def step(body: StepRequest, request: Request) -> Response:
    """One step of a run: the rule with its numbers filled in, `memory`, and the `next` point."""
    return await answer(request, lambda: _step(body))
