from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

import httpx
from fastapi import APIRouter, FastAPI, HTTPException, Path, Request, Response

from app.api.lessons.library import all_lessons, check_own_lessons
from app.api.scheduling import json_response


@asynccontextmanager
async def _check_at_start_up(app: FastAPI) -> AsyncIterator[None]:
    await check_own_lessons(app)
    yield


router = APIRouter(tags=["Lessons"], lifespan=_check_at_start_up)


@router.get("/lessons", response_model=dict[str, list[dict[str, Any]]])
async def list_lessons() -> Response:
    """Each lesson's `name`, `title`, `summary`, `group` and `length`, in teaching order."""
    return json_response({"lessons": [file.summary() for file in all_lessons().values()]})


@router.get("/lessons/{name}", response_model=dict[str, Any])
async def get_lesson(
    name: Annotated[str, Path(examples=["gradient-descent"])], request: Request
) -> Response:
    """One lesson's `steps`: scenes, questions, and text with the engine's numbers filled in."""
    if name not in all_lessons():
        raise HTTPException(404, "There is no lesson of that name. GET /lessons lists them.")
    try:
        return json_response(await all_lessons()[name].rehearsed(request.app))
    except httpx.HTTPStatusError as busy:
        raise HTTPException(503, "The server is busy.", {"Retry-After": "2"}) from busy
