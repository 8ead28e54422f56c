from typing import Annotated, Any, Literal

import numpy as np
from fastapi import Request, Response
from pydantic import Field

from app.api.requests import Subject
from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.start_request import StartRequest
from app.api.strict import example
from app.api.windows import window_or_frame
from descent_lab import limits, work
from descent_lab.analysis.experiments.escape import (
    batch_sizes,
    escape_odds,
    noise_levels,
    summarise,
)
from descent_lab.errors import InvalidInput
from descent_lab.objective import Array

router = new_router("Experiments")


class EscapeRequest(StartRequest):
    vary: Literal["noise", "batch_size"] | None = Field(
        None, description="By default the batch size on data, and the noise on a formula."
    )
    levels: list[Annotated[float, Field(ge=0)]] | None = Field(
        None,
        min_length=1,
        max_length=limits.LEVELS,
        description="By default from none to far too much.",
    )
    balls: int = Field(400, ge=1, le=limits.POINTS, description="At each level.")

    model_config = example({"function": "two_wells", "learning_rate": 0.004, "steps": 300})

    def levels_of(self, vary: str, subject: Subject, window: Array, rate: float) -> list[Any]:
        """The calmest first."""
        if vary == "noise":
            return sorted(
                set(self.levels or noise_levels(subject.objective, window, rate).tolist())
            )
        if not all(size >= 1 and size.is_integer() for size in self.levels or []):
            raise InvalidInput("Batch sizes in `levels` must be whole numbers from 1 up.", "levels")
        sizes = self.levels or batch_sizes(subject.objective).tolist()
        return sorted({min(int(size), subject.objective.examples) for size in sizes}, reverse=True)


def _in_words(vary: str, level: float) -> str:
    if vary == "batch_size":
        return f"batches of {level:,}"
    return f"σ = {level:g}" if level else "no noise"


def _escape_odds(body: EscapeRequest) -> dict[str, Any]:
    subject = body.subject()
    objective, start = subject.objective, body.checked_start(subject)
    vary = body.vary or ("batch_size" if objective.examples else "noise")
    if getattr(body, vary) is not None:
        raise InvalidInput(f"`{vary}` is what varies here. Give its values in `levels`.", vary)
    window = window_or_frame(subject, body.domain)
    # The rate is chosen once, so that only the randomness differs between levels.
    shared = body.model_copy(update={vary: 1}).settings(subject, start[None])
    levels = body.levels_of(vary, subject, window, shared.learning_rate)
    work.claim_reply(len(levels) * body.balls * len(start), "`balls` or the number of `levels`")
    fixed = {"learning_rate": shared.learning_rate}
    runs = [
        body.model_copy(update=fixed | {vary: x}).settings(subject, start[None]) for x in levels
    ]
    odds = escape_odds(objective, runs, np.tile(start, (body.balls, 1)), window, body.ball)
    low, high = odds.band
    return subject.reply(
        settings=shared.echo() | {vary: None, "start": start, "domain": window},
        vary=vary,
        levels=levels,
        balls=body.balls,
        goal="global_well" if odds.target is None else "low_value",
        target=odds.target,
        counts=odds.counts,
        shares=odds.shares,
        low=low,
        high=high,
        lost=odds.lost / body.balls,
        message=summarise(odds, [_in_words(vary, level) for level in levels]),
    )


@router.post("/escape-odds")
async def odds(body: EscapeRequest, request: Request) -> Response:
    """The share of balls that end in the global well, against the noise or the batch size."""
    return await answer(request, lambda: _escape_odds(body))
