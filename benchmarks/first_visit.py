"""A first visit: bytes and time to the first picture, alone and with 300 students at once."""

import asyncio
import re
import socket
import socketserver
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from select import select
from statistics import median
from typing import Any

from playwright.sync_api import Browser

from benchmarks.browsing import VIEWPORT, chromium
from benchmarks.serving import HOST, Connection, serve

VISITORS, REPEATS = 300, 3
# Megabits a second, and milliseconds for a round trip.
NETWORKS = {"loopback": None, "20 Mbit/s": (20, 10), "2 Mbit/s": (2, 30)}

_WATCH = """
window.marks = {};
const look = () => {
    const canvas = document.querySelector("#stage .picture > canvas[role=img]");
    const sized = canvas && canvas.width !== 300;
    const drawn = document.querySelector("#stage .scatterlayer .trace");
    const bytes = performance.getEntriesByType("resource").reduce((n, r) => n + r.transferSize, 0);
    if (sized) marks.first ??= [performance.now(), bytes];
    if (drawn) marks.whole = [performance.now(), bytes];
    else requestAnimationFrame(look);
};
look();
"""


@contextmanager
def behind(network: tuple[int, int] | None, port: int) -> Iterator[int]:
    """The port of a relay as slow as `network`. Chromium's own throttle stalls on many files."""
    if network is None:
        yield port
        return
    rate, delay = network[0] * 125_000, network[1] / 1000
    line = threading.Lock()

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with suppress(OSError), socket.create_connection((HOST, port)) as server:
                self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                while True:
                    source = select([self.request, server], [], [])[0][0]
                    if not (chunk := source.recv(8192)):
                        return
                    if source is server:
                        with line:
                            time.sleep(len(chunk) / rate)
                        time.sleep(0)  # lets another connection have the line
                        self.request.sendall(chunk)
                    else:
                        time.sleep(delay)
                        server.sendall(chunk)

    with socketserver.ThreadingTCPServer((HOST, 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever).start()
        try:
            yield relay.server_address[1]
        finally:
            relay.shutdown()


def visit(browser: Browser, port: int, network: tuple[int, int] | None) -> list[float]:
    with behind(network, port) as near, browser.new_context(viewport=VIEWPORT) as context:
        page = context.new_page()
        page.add_init_script(_WATCH)
        page.goto(f"http://{HOST}:{near}/", wait_until="commit")
        marks: Any = page.wait_for_function("() => window.marks?.whole && marks").json_value()
        return [*marks["first"], *marks["whole"]]


async def crowd(port: int) -> None:
    """Every visitor fetches the page and each file that it names."""
    first = await Connection.open(port)
    page = (await first.send("/"))[2].decode()
    first.close()
    paths = ["/", *sorted(set(re.findall(r'"\.(/(?:static|vendor)/[^"]+)"', page)))]

    async def visitor() -> list[tuple[float, int, int]]:
        connection = await Connection.open(port)
        replies: list[tuple[float, int, int]] = []
        for path in paths:
            seconds, status, body = await connection.send(path, coding="gzip")
            replies.append((seconds, status, len(body)))
        connection.close()
        return replies

    began = time.perf_counter()
    visits = await asyncio.gather(*(visitor() for _ in range(VISITORS)))
    failed = sum(status != 200 for replies in visits for _, status, _ in replies)
    size = sum(length for _, _, length in visits[0])
    print(
        f"{VISITORS} visitors at once, {len(paths)} files and {size / 1e6:.2f} MB of gzip each: "
        f"{time.perf_counter() - began:.1f} s, {failed} failed"
    )


def main() -> None:
    with serve() as (port, _):
        with chromium() as browser:
            print(f"{'':10}{'first picture':>22}{'with Plotly':>22}")
            for name, network in NETWORKS.items():
                visits = [visit(browser, port, network) for _ in range(REPEATS)]
                early, few, late, many = map(median, zip(*visits, strict=True))
                print(
                    f"{name:10}{early:9.0f} ms{few / 1e6:7.2f} MB{late:9.0f} ms{many / 1e6:7.2f} MB"
                )
        asyncio.run(crowd(port))


if __name__ == "__main__":
    main()
