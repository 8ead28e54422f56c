"""Several optimizers from one start."""

from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from descent_lab import limits, work
from descent_lab.analysis.experiments.race import TRIALS, Finish, best_rate, places
from descent_lab.analysis.runs.narration import judge
from descent_lab.errors import InvalidInput
from descent_lab.objective import Array
from descent_lab.optimizers.runner import step_cost
from descent_lab.optimizers.settings import Settings
from descent_lab.optimizers.trajectory import Trajectory, descend
from descent_lab.schema.descent_request import Method
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.records import Counts, Matrix, Number, Record, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.requests import Subject
from descent_lab.schema.results import Basin, FunctionResult, MethodSettings, Outcome, Status
from descent_lab.schema.start_request import StartRequest
from descent_lab.schema.strict import example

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
    tune: bool = Field(default=False, description="Give each its best rate, from the same budget.")
    paths: bool = Field(default=True, description="False leaves out `points` and `values`.")

    model_config = example(_EXAMPLE)

    def entrants(self, subject: Subject, start: Array) -> list[Settings]:
        methods = [
            self.model_copy(update=one.model_dump(exclude_unset=True)) for one in self.racers
        ]
        if self.tune and len({(method.steps, method.tolerance) for method in methods}) > 1:
            message = "Fair tuning needs the same `steps` and `tolerance` for every racer."
            raise InvalidInput(message, "racers")
        return [method.settings(subject, start[None]) for method in methods]


class Racer(Record):
    settings: MethodSettings
    place: int
    steps: int
    evaluations: int
    hessians: int
    end: Vector
    value: Number
    status: Status
    outcome: Outcome | None
    basin: Basin | None
    message: str
    points: Matrix | None = None
    recorded: Counts | None = None
    values: Vector | None = None


class RaceSettings(Record):
    start: Vector
    domain: Matrix | None


class RaceResult(FunctionResult):
    settings: RaceSettings
    trials: int = Field(description="How many rates tuning tried for each racer.")
    racers: list[Racer]


def _finish(run: Trajectory) -> Finish:
    status = run.ending.status
    height = np.inf if status in ("diverged", "undefined") else run.values[-1]
    return Finish(height, status == "converged", run.evaluations)


@endpoint(RaceRequest, RaceResult, "Experiments")
def race(request: RaceRequest) -> Reply:
    """Several optimizers from one start: each one's `place`, `steps`, `evaluations` and outcome."""
    subject = request.subject()
    objective, window = subject.objective, subject.window(request.domain)
    start = request.checked_start(subject)
    entrants = request.entrants(subject, start)
    if request.tune:
        each = sum(settings.steps * step_cost(objective, settings) for settings in entrants)
        work.foresee(TRIALS * each, "`steps` or the number of `racers`")
        entrants = [
            replace(settings, learning_rate=best_rate(objective, settings, start, ball))
            for ball, settings in enumerate(entrants, request.ball)
        ]
    runs = [descend(objective, one, start, ball) for ball, one in enumerate(entrants, request.ball)]
    ranking = places([_finish(run) for run in runs], runs[0].values[0])
    racers = []
    for settings, run, place in zip(entrants, runs, ranking, strict=True):
        verdict = judge(objective, settings, run, window, request.classify)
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
        racers.append(score | path if request.paths else score)
    return subject.reply(
        settings={"start": start, "domain": window}, trials=TRIALS * request.tune, racers=racers
    )
