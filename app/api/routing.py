"""Routers that read JSON with orjson, because a model's data comes with every request."""

from collections.abc import Callable, Coroutine
from typing import Any

import orjson
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute


class _QuickRequest(Request):
    async def json(self) -> Any:
        # Windows tools save JSON with a byte order mark.
        return orjson.loads((await self.body()).removeprefix(b"\xef\xbb\xbf"))


class _QuickRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_quickly(request: Request) -> Response:
            return await handle(_QuickRequest(request.scope, request.receive))

        return handle_quickly


def new_router(tag: str) -> APIRouter:
    return APIRouter(tags=[tag], route_class=_QuickRoute)
