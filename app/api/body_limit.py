"""Refuses a body past the limit. Starlette's own limit answers in plain text, with no advice."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from descent_lab import limits


def _check(size: int) -> None:
    if size > limits.BODY_BYTES:
        megabytes = limits.BODY_BYTES // 1_000_000
        raise HTTPException(413, f"The request is over {megabytes} MB. Send fewer rows.")


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counting_receive() -> Message:
            nonlocal received
            if not received:
                _check(int(dict(scope["headers"]).get(b"content-length", 0)))
            message = await receive()
            received += len(message.get("body", b""))
            _check(received)
            return message

        await self.app(scope, counting_receive if scope["type"] == "http" else receive, send)
