from dataclasses import replace
from typing import Any

import numpy as np
from fastapi import Request, Response
from pydantic import Field

from app.api.descent_request import Method
from app.api.requests import Subject
from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.start_request import StartRequest
from app.api.strict import example
from descent_lab import limits, work
from descent_lab.analysis.experiments.race import TRIALS, Finish, best_rate, places
from descent_lab.analysis.runs.narration import judge
from descent_lab.errors import InvalidInput
from descent_lab.objective import Array
from descent_lab.optimizers.runner import step_cost
from descent_lab.optimizers.settings import Settings
from descent_lab.optimizers.trajectory import Trajectory, descend

router = new_router("Experiments")

_EXAMPLE: dict[str, Any] = {
    "function": "ravine",
    "steps": 300,
    "racers": [{"optimizer": "gd"}, {"optimizer": "momentum"}, {"optimizer": "adam"}],
    "tune": True,
    "paths": False,
}


class RaceRequest(StartRequest):
    racers: list[Method] = Field(
        min_length=1,
        max_length=limits.RUNNERS,
        description="A setting that a racer leaves out is the race's.",
    )
    tune: bool = Field(False, description="Give each its best rate, from the same budget.")
    paths: bool = Field(True, description="False leaves out `points` and `values`.")

    model_config = example(_EXAMPLE)

    def entrants(self, subject: Subject, start: Array) -> list[Settings]:
        methods = [
            self.model_copy(update=one.model_dump(exclude_unset=True)) for one in self.racers
        ]
        if self.tune and len({(method.steps, method.tolerance) for method in methods}) > 1:
            message = "Fair tuning needs the same `steps` and `tolerance` for every racer."
            raise InvalidInput(message, "racers")
        return [method.settings(subject, start[None]) for method in methods]


def _finish(run: Trajectory) -> Finish:
    status = run.ending.status
    height = np.inf if status in ("diverged", "undefined") else run.values[-1]
    return Finish(height, status == "converged", run.evaluations)


def _race(body: RaceRequest) -> dict[str, Any]:
    subject = body.subject()
    objective, window = subject.objective, subject.window(body.domain)
    start = body.checked_start(subject)
    entrants = body.entrants(subject, start)
    if body.tune:
        each = sum(settings.steps * step_cost(objective, settings) for settings in entrants)
        work.foresee(TRIALS * each, "`steps` or the number of `racers`")
        entrants = [
            replace(settings, learning_rate=best_rate(objective, settings, start, ball))
            for ball, settings in enumerate(entrants, body.ball)
        ]
    runs = [descend(objective, one, start, ball) for ball, one in enumerate(entrants, body.ball)]
    ranking = places([_finish(run) for run in runs], runs[0].values[0])
    racers = []
    for settings, run, place in zip(entrants, runs, ranking, strict=True):
        verdict = judge(objective, settings, run, window, body.classify)
        score = {
            "settings": settings.echo(),
            "place": place,
            "steps": run.steps,
            "evaluations": run.evaluations,
            "hessians": run.steps * settings.optimizer.uses_hessian,
            "end": run.points[-1],
            "value": run.values[-1],
            "status": run.ending.status,
            "outcome": verdict.outcome,
            "basin": verdict.basin and verdict.basin.describe(),
            "message": verdict.message,
        }
        path = {"points": run.points, "recorded": run.recorded, "values": run.values}
        racers.append(score | path if body.paths else score)
    return subject.reply(
        settings={"start": start, "domain": window}, trials=TRIALS * body.tune, racers=racers
    )


@router.post("/race")
async def race(body: RaceRequest, request: Request) -> Response:
    """Several optimizers from one start: each one's `place`, `steps`, `evaluations` and outcome."""
    return await answer(request, lambda: _race(body))
