"""How the odds of reaching the lowest well depend on randomness."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from descent_lab import limits, work
from descent_lab.analysis.experiments.escape import (
    batch_sizes,
    noise_levels,
    summarise,
)
from descent_lab.analysis.experiments.escape import escape_odds as count_escapes
from descent_lab.errors import InvalidInput
from descent_lab.objective import Array
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.pictured import Pictured
from descent_lab.schema.records import Counts, Number, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.requests import Subject
from descent_lab.schema.results import FunctionResult, RunSettings
from descent_lab.schema.start_request import StartRequest
from descent_lab.schema.strict import example


class EscapeRequest(StartRequest):
    vary: Literal["noise", "batch_size"] | None = Field(
        default=None,
        description="What differs between levels. By default it is the batch size on data, and "
        "the noise on a formula.",
    )
    levels: list[Annotated[float, Field(ge=0)]] | None = Field(
        default=None,
        min_length=1,
        max_length=limits.LEVELS,
        description="The values to try. By default they run from no randomness to far too much.",
    )
    balls: int = Field(
        default=400, ge=1, le=limits.POINTS, description="How many to run at each level."
    )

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


class EscapeResult(FunctionResult, Pictured):
    settings: RunSettings = Field(description="Those that all levels share.")
    vary: Literal["noise", "batch_size"] = Field(description="What differs between levels.")
    levels: Vector = Field(description="The values that were tried, the calmest first.")
    balls: int = Field(description="How many ran at each level.")
    goal: Literal["global_well", "low_value"] = Field(
        description="Ending in the window's lowest well, or at most at `target` where no lowest "
        "well is proved."
    )
    target: Number | None = Field(
        description="For `low_value`, the height 95% of the way from the start's to the lowest end."
    )
    everywhere: bool | None = Field(
        description="Whether the well of the goal `global_well` is lowest beyond the window too."
    )
    counts: Counts = Field(description="For each level, the balls that reached the goal.")
    shares: Vector = Field(description="The same as shares.")
    low: Vector = Field(description="The lower end of Wilson's 95% interval for each share.")
    high: Vector = Field(description="Its upper end.")
    lost: Vector = Field(description="The share that diverged or had no next step.")
    message: str = Field(
        description="It says that noise helps or hurts only where the intervals do not overlap."
    )


def _in_words(vary: str, level: float) -> str:
    if vary == "batch_size":
        return f"batches of {level:,}"
    return f"σ = {level:g}" if level else "no noise"


@endpoint(EscapeRequest, EscapeResult, "Experiments")
def escape_odds(request: EscapeRequest) -> Reply:
    """The share of balls that end in the global well, against the noise or the batch size."""
    subject = request.subject()
    objective, start = subject.objective, request.checked_start(subject)
    vary = request.vary or ("batch_size" if objective.examples else "noise")
    if getattr(request, vary) is not None:
        raise InvalidInput(f"`{vary}` is what varies here. Give its values in `levels`.", vary)
    window = subject.window_or_frame(request.domain)
    # The rate is chosen once, so that only the randomness differs between levels.
    shared = request.model_copy(update={vary: 1}).settings(subject, start[None])
    levels = request.levels_of(vary, subject, window, shared.learning_rate)
    work.claim_reply(len(levels) * request.balls * len(start), "`balls` or the number of `levels`")
    fixed = {"learning_rate": shared.learning_rate}
    runs = [
        request.model_copy(update=fixed | {vary: x}).settings(subject, start[None]) for x in levels
    ]
    odds = count_escapes(
        subject.problem, runs, np.tile(start, (request.balls, 1)), window, request.ball
    )
    low, high = odds.band
    return subject.reply(
        settings=shared.echo(subject.problem) | {vary: None, "start": start, "domain": window},
        vary=vary,
        levels=levels,
        balls=request.balls,
        goal="global_well" if odds.target is None else "low_value",
        target=odds.target,
        everywhere=odds.everywhere,
        counts=odds.counts,
        shares=odds.shares,
        low=low,
        high=high,
        lost=odds.lost / request.balls,
        message=summarise(odds, [_in_words(vary, level) for level in levels]),
    )
