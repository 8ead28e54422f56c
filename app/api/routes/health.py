from fastapi import Response

from descent_lab import limits

from ..routing import new_router
from ..scheduling import json_response

router = new_router("Server")


@router.get("/health", response_model=dict[str, str])
async def health() -> Response:
    """200 once the server can compute."""
    return json_response({"status": "ok"})


@router.get("/limits", response_model=dict[str, int])
async def list_limits() -> Response:
    """Every limit on a request."""
    return json_response({k.lower(): v for k, v in vars(limits).items() if k.isupper()})
