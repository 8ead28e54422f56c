"""Headers on every reply: the browser loads nothing, and sends nothing, beyond this server."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

# There is no `frame-ancestors`, so that a course's site may embed the page.
_POLICY = "; ".join(
    [
        "default-src 'self'",
        # Plotly writes style elements and attributes, and exports pictures through data URLs.
        "style-src 'self' 'unsafe-inline'",
        "img-src 'self' data: blob:",
        "font-src 'self' data:",
        "connect-src 'self' data: blob:",
        "worker-src 'self' blob:",
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
    ]
)

_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]


class SafeHeaders:
    """Plain ASGI, because `BaseHTTPMiddleware` would cost more than a small trajectory."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        await self.app(scope, receive, send_with_headers)
