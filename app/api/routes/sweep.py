from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from fastapi import Request, Response
from pydantic import Field

from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.start_request import StartRequest, axis_of
from app.api.strict import example
from app.api.windows import window_or_frame
from descent_lab import limits, work
from descent_lab.analysis.experiments.sweep import (
    WATCHED_STEPS,
    even_rates,
    limits_at_minima,
    stretch,
    sweep,
)
from descent_lab.analysis.experiments.trials import short_decimals
from descent_lab.errors import InvalidInput
from descent_lab.objective import Array, Objective
from descent_lab.optimizers.settings import Settings

router = new_router("Experiments")

_LATE_POINTS = 48

Axis = Annotated[
    list[Annotated[float, Field(ge=0)]], Field(min_length=1, max_length=limits.SWEEP_RATES)
]


class SweepRequest(StartRequest):
    rates: Axis | None = Field(None, description="By default, from tiny to too large.")
    resolution: int = Field(300, ge=2, le=limits.SWEEP_RATES, description="Of default rates.")
    momenta: Axis | None = Field(None, description="Values of β, for a map over η and β.")
    variable: str | None = Field(None, description="Whose `late` values; else the first's.")

    model_config = example({"function": "cycle", "resolution": 12})


def _with_momenta(objective: Objective, shared: Settings, momenta: list[float]) -> list[Settings]:
    optimizer = shared.optimizer
    option = next((name for name in ("momentum", "beta1") if name in optimizer.options), None)
    if option is None:
        raise InvalidInput(
            f"`{optimizer.name}` has no momentum to vary. Try `momentum`.", "momenta"
        )
    rows = [replace(shared, options={**shared.options, option: beta}) for beta in momenta]
    for row in rows:
        row.check(objective)
    return rows


def _default_rates(
    objective: Objective, rows: list[Settings], start: Array, limit: float | None, count: int
) -> tuple[Array, str]:
    """Even steps past the stable rate where theory gives one, else even ratios."""
    widest = max(rows, key=lambda row: stretch(row) or 0)
    if limit and (factor := stretch(widest)):
        return even_rates(objective, widest, start, limit * factor, count), "linear"
    return short_decimals(widest.learning_rate * np.geomspace(0.01, 100, count), 4), "log"


def _sweep(body: SweepRequest) -> dict[str, Any]:
    if body.learning_rate is not None:
        message = "`learning_rate` is what varies here. Give its values in `rates`."
        raise InvalidInput(message, "learning_rate")
    subject = body.subject()
    objective, start = subject.objective, body.checked_start(subject)
    axis, window = axis_of(subject, body.variable), window_or_frame(subject, body.domain)
    count = len(body.rates or range(body.resolution)) * len(body.momenta or [0])
    work.claim_reply(count * WATCHED_STEPS * len(start), "the number of rates or `momenta`")
    work.claim(count * 1e4)
    shared = body.settings(subject, start[None])
    rows = _with_momenta(objective, shared, body.momenta) if body.momenta else [shared]
    own = limits_at_minima(objective, shared, window, start[None])
    limit = own[0][1] if own else None
    rates, scale = (
        (np.array(body.rates), None)
        if body.rates
        else _default_rates(objective, rows, start, limit, body.resolution)
    )
    runs = [replace(row, learning_rate=rate) for row in rows for rate in rates.tolist()]
    found = sweep(objective, runs, start, body.ball)
    stretches = np.array([stretch(row) for row in rows], float)
    minima = limits_at_minima(objective, shared, window, np.vstack([start, found.ends]))
    return subject.reply(
        settings=shared.echo() | {"learning_rate": None, "start": start, "domain": window},
        rates=rates,
        scale=scale,
        momenta=body.momenta,
        variable=objective.variables[axis],
        fates=found.fates,
        periods=found.periods,
        steps=found.steps,
        values=found.values,
        late=None if body.momenta else found.late[:, -_LATE_POINTS:, axis],
        minima=[
            well.describe() | {"stable_rate": rate, "edge": rate * stretches}
            for well, rate in minima
        ],
    )


@router.post("/sweep")
async def rate_sweep(body: SweepRequest, request: Request) -> Response:
    """One start at many learning rates: convergence, cycles, chaos and divergence."""
    return await answer(request, lambda: _sweep(body))
