"""Runs jobs so that heavy work cannot starve light work.

A job starts on the event loop, which costs no thread switch. When it claims more work than its tier
allows (see `descent_lab.work`), it starts again in the tier for its size. Each tier has its own
threads and a bounded queue.
"""

import asyncio
import math
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from dataclasses import dataclass, field
from typing import Any

from fastapi import HTTPException, Request, Response

from descent_lab import work
from descent_lab.schema.replies import to_json

Task = Callable[[], dict[str, Any] | Response]

_INLINE_WORK = 3e6
_CROWD, _PAUSE_SECONDS = 8, 0.1


@dataclass
class _Tier:
    allowance: float
    threads: int
    capacity: int
    jobs: dict[int, work.Job] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.pool = ThreadPoolExecutor(self.threads)


TIERS = (
    _Tier(allowance=6e7, threads=2, capacity=2000),
    _Tier(allowance=2e9, threads=2, capacity=400),
    _Tier(allowance=math.inf, threads=max(1, (os.cpu_count() or 1) // 2), capacity=16),
)


def _give_way() -> None:
    """While light jobs are queueing, as when a class opens a link, leave them the interpreter."""
    if len(TIERS[0].jobs) > _CROWD:
        time.sleep(_PAUSE_SECONDS)


def json_response(content: Any, status: int = 200) -> Response:
    return Response(to_json(content), status, media_type="application/json")


def _perform(task: Task, job: work.Job) -> Response:
    result = work.perform(task, job)
    return result if isinstance(result, Response) else json_response(result)


async def _cancel_on_disconnect(request: Request, job: work.Job) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    job.cancel()


async def _perform_in(tier: _Tier, request: Request, task: Task, job: work.Job) -> Response:
    if sum(not waiting.stop_flag[0] for waiting in tier.jobs.values()) >= tier.capacity:
        raise HTTPException(503, "The server is busy. Try again shortly.", {"Retry-After": "2"})
    tier.jobs[id(job)] = job
    watcher = asyncio.ensure_future(_cancel_on_disconnect(request, job))
    try:
        return await asyncio.wrap_future(tier.pool.submit(Context().run, _perform, task, job))
    finally:
        job.cancel()
        watcher.cancel()
        del tier.jobs[id(job)]


async def answer(request: Request, task: Task) -> Response:
    """Run `task` and reply with its result. Read the request's body before calling this."""
    job, tier = work.Job(_INLINE_WORK), None
    while True:
        try:
            if tier is None:
                return Context().run(_perform, task, job)
            return await _perform_in(tier, request, task, job)
        except work.Outgrown:
            tier = next(tier for tier in TIERS if tier.allowance >= job.claimed)
            job = work.Job(tier.allowance)
            if tier is not TIERS[0]:
                job.give_way = _give_way
        except work.Cancelled:
            raise HTTPException(503, "The server is stopping.", {"Retry-After": "5"}) from None


def cancel_all() -> None:
    """Stop every running and waiting job, so that the server can shut down."""
    for tier in TIERS:
        for job in list(tier.jobs.values()):
            job.cancel()
