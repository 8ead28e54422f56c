from typing import Any, Literal

import numpy as np
import orjson
from fastapi import Request, Response
from pydantic import Field

from app.api.descent_request import DescentRequest
from app.api.requests import Subject
from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.strict import Points, example
from descent_lab import limits, work
from descent_lab.analysis.runs.basins import find_basins
from descent_lab.errors import InvalidInput
from descent_lab.objective import Array
from descent_lab.optimizers.step import Integers
from descent_lab.optimizers.swarm import STATUSES, grid_starts, run_swarm

router = new_router("Descent")


class SwarmRequest(DescentRequest):
    starts: Points | None = None
    grid: int | None = Field(
        None, ge=1, le=limits.GRID_SIDE, description="Balls per axis, at the centres of the cells."
    )
    frames: int = Field(
        0, ge=0, le=limits.STEPS + 1, description="Also give `paths` at so many steps."
    )
    spacing: Literal["even", "log"] = Field("even", description="Of the frames.")
    ends: bool = Field(True, description="False leaves out `ends`, the bulk of a large reply.")

    model_config = example({"function": "himmelblau", "grid": 4, "learning_rate": 0.005})

    def frame_steps(self) -> Integers:
        spread = np.linspace if self.spacing == "even" else np.geomspace
        return np.unique(spread(1, self.steps + 1, self.frames).round().astype(np.int64)) - 1

    def starts_on(self, subject: Subject, window: Array | None) -> Array:
        if self.starts is not None and self.grid is None:
            work.claim(500 * len(self.starts))
            return subject.points(self.starts, "starts")
        if self.starts is not None or self.grid is None:
            raise InvalidInput(
                "Give either `starts` (a list of points) or `grid` (balls per axis).", "starts"
            )
        if window is None:
            raise InvalidInput("A `grid` needs a `domain` to spread over.", "domain")
        if len(window) > 18 or self.grid ** len(window) > limits.GRID_SIDE**2:
            raise InvalidInput(
                f"A grid of {self.grid} on {len(window)} axes has over {limits.GRID_SIDE**2:,} "
                "balls. Lower `grid`, or give `starts`.",
                "grid",
            )
        work.claim(20 * self.grid ** len(window) * len(window))
        return grid_starts(window, self.grid)


def _points_or_null(points: Array) -> orjson.Fragment:
    """A lost ball is `null`. Replacing in the text is far quicker than building lists."""
    nowhere = orjson.dumps([None] * points.shape[-1])
    text = orjson.dumps(np.ascontiguousarray(points), option=orjson.OPT_SERIALIZE_NUMPY)
    return orjson.Fragment(text.replace(nowhere, b"null"))


def _swarm(body: SwarmRequest) -> dict[str, Any]:
    subject = body.subject()
    objective, window = subject.objective, subject.window(body.domain)
    starts = body.starts_on(subject, window)
    frames = body.frame_steps()
    work.claim_reply(starts.size * (len(frames) + 2), "the number of balls or `frames`")
    settings = body.settings(subject, starts)
    swarm = run_swarm(objective, settings, starts, body.ball, frames)
    reply = subject.reply(
        settings=settings.echo() | {"domain": window},
        statuses=np.array(STATUSES, object)[swarm.statuses].tolist(),
        shares=dict(
            zip(STATUSES, np.bincount(swarm.statuses, minlength=3) / len(starts), strict=True)
        ),
    )
    if body.ends:
        reply["ends"] = _points_or_null(swarm.ends)
    if body.frames:
        reply |= {
            "frame_steps": frames,
            "paths": _points_or_null(swarm.paths),
            "steps": swarm.steps,
        }
    if window is not None and body.classify:
        wells, basins = find_basins(objective, window, settings.bounds, swarm.ends)
        counts = np.bincount(basins[basins >= 0], minlength=len(wells))
        minima = [
            well.describe() | {"share": count / len(starts), "count": count}
            for well, count in zip(wells, counts, strict=True)
        ]
        reply |= {"minima": minima, "basins": basins}
    return reply


@router.post("/swarm")
async def swarm(body: SwarmRequest, request: Request) -> Response:
    """Roll many balls: their `ends` and `statuses`, and with a window `minima` and `basins`."""
    return await answer(request, lambda: _swarm(body))
