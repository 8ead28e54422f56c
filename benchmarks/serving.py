"""A server in its own process on loopback, and a client that costs almost nothing."""

import asyncio
import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

HOST = "127.0.0.1"


@contextmanager
def serve(app: str = "app.main:app") -> Iterator[tuple[int, subprocess.Popen[bytes]]]:
    """Gives the port and the process, once it accepts connections."""
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    options = ["--port", str(port), "--log-level", "warning", "--timeout-keep-alive", "120"]
    with subprocess.Popen([sys.executable, "-m", "uvicorn", app, *options]) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex((HOST, port)) == 0:
                        break
                time.sleep(0.1)
            yield port, process
        finally:
            process.terminate()


class Connection:
    """One keep-alive HTTP connection. A full client would take more time than the server does."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    async def open(cls, port: int) -> Self:
        return cls(*await asyncio.open_connection(HOST, port, limit=2**24))

    async def send(
        self, path: str, body: Any = None, coding: str = "identity"
    ) -> tuple[float, int, bytes]:
        """GET, or POST `body` (bytes, else as JSON). Gives the seconds, status and reply."""
        is_raw = body is None or isinstance(body, bytes)
        content = (body or b"") if is_raw else json.dumps(body).encode()
        head = (
            f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nHost: {HOST}\r\n"
            f"Accept-Encoding: {coding}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
        )
        began = time.perf_counter()
        self._writer.write(head.encode() + content)
        headers = (await self._reader.readuntil(b"\r\n\r\n")).lower()
        length = int(headers.partition(b"content-length:")[2].partition(b"\r")[0])
        reply = await self._reader.readexactly(length)
        return time.perf_counter() - began, int(headers[9:12]), reply

    def close(self) -> None:
        self._writer.close()
