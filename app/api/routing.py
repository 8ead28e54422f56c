"""Routers that read JSON with orjson, because a model's data comes with every request."""

import inspect
from collections.abc import Callable, Coroutine
from typing import Any

import orjson
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.routing import APIRoute

from descent_lab import limits
from descent_lab.schema.endpoint import Endpoint


class _QuickRequest(Request):
    async def json(self) -> Any:
        body = await self.body()
        # Parsing holds the event loop, and an empty list takes twenty times its text in memory.
        if sum(map(body.count, b"[{:")) > limits.BODY_PARTS:
            parts = f"{limits.BODY_PARTS:,} lists and fields"
            raise HTTPException(413, f"The request holds over {parts}. Send fewer rows or points.")
        # Windows tools save JSON with a byte order mark.
        return orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))


class QuickRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_quickly(request: Request) -> Response:
            return await handle(_QuickRequest(request.scope, request.receive))

        return handle_quickly


def new_router(tag: str) -> APIRouter:
    return APIRouter(tags=[tag], route_class=QuickRoute)


def serving(endpoint: Endpoint) -> dict[str, Any]:
    """What OpenAPI says of a route. Routes return a `Response`, so FastAPI checks no reply."""
    description = inspect.getdoc(endpoint.reply)
    return {"tags": [endpoint.topic], "description": description, "response_model": endpoint.result}
