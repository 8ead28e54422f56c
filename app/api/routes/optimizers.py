from functools import cache
from typing import Any

from fastapi import Response

from descent_lab.optimizers.registry import OPTIMIZERS, Optimizer
from descent_lab.optimizers.schedules import SCHEDULES
from descent_lab.optimizers.typesetting import symbolic_rule, typeset
from descent_lab.schema.records import Record
from descent_lab.schema.results import Typeset

from ..routing import new_router
from ..scheduling import json_response

router = new_router("Descent")


class Titled(Record):
    name: str
    title: str


class OptimizerSummary(Titled):
    summary: str
    rule: str
    mathml: str
    lines: list[Typeset]
    options: dict[str, float]
    memory: dict[str, str]
    takes: list[str]
    plain: bool
    scales_gradient: bool
    momentum_option: str | None


class OptimizerListing(Record):
    optimizers: list[OptimizerSummary]
    schedules: list[Titled]


def _describe(optimizer: Optimizer) -> dict[str, Any]:
    lines = symbolic_rule(optimizer)
    whole = typeset(r", \quad ".join(lines))
    return {
        "name": optimizer.name,
        "title": optimizer.title,
        "summary": optimizer.summary,
        "rule": whole["latex"],
        "mathml": whole["mathml"],
        "lines": [typeset(line) for line in lines],
        "options": optimizer.defaults,
        "memory": optimizer.state,
        "takes": optimizer.takes,
        "plain": optimizer.plain,
        "scales_gradient": optimizer.scales_gradient,
        "momentum_option": optimizer.momentum_option,
    }


@cache
def _listing() -> dict[str, Any]:
    return {
        "optimizers": [_describe(optimizer) for optimizer in OPTIMIZERS.values()],
        "schedules": [{"name": name, "title": entry.title} for name, entry in SCHEDULES.items()],
    }


@router.get("/optimizers", response_model=OptimizerListing)
async def optimizers() -> Response:
    """Each optimizer with its rule, options and the optional settings it `takes`; the schedules."""
    return json_response(_listing())
