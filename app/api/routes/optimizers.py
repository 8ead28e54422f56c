from functools import cache
from typing import Any

from fastapi import Response

from app.api.routing import new_router
from app.api.scheduling import json_response
from descent_lab.optimizers.registry import OPTIMIZERS, Optimizer
from descent_lab.optimizers.schedules import SCHEDULES
from descent_lab.optimizers.typesetting import symbolic_rule, typeset

router = new_router("Descent")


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
    }


@cache
def _listing() -> dict[str, Any]:
    return {
        "optimizers": [_describe(optimizer) for optimizer in OPTIMIZERS.values()],
        "schedules": [{"name": name, "title": entry.title} for name, entry in SCHEDULES.items()],
    }


@router.get("/optimizers")
async def optimizers() -> Response:
    """Each optimizer with its rule, options and the optional settings it `takes`; the schedules."""
    return json_response(_listing())
