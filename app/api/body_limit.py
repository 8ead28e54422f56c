"""Refuses a body past the limit without holding it in memory."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import limits


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counting_receive() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limits.BODY_BYTES:
                megabytes = limits.BODY_BYTES // 1_000_000
                raise HTTPException(413, f"The request is over {megabytes} MB. Send fewer rows.")
            return message

        await self.app(scope, counting_receive, send)
