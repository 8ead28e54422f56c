"""A first visit: bytes and time to the first picture, alone and with 300 students at once."""

import asyncio
import re
import time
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


def visit(browser: Browser, port: int, network: tuple[int, int] | None) -> list[float]:
    with browser.new_context(viewport=VIEWPORT) as context:
        page = context.new_page()
        if network:
            speed, session = network[0] * 125_000, context.new_cdp_session(page)
            limits = {"downloadThroughput": speed, "uploadThroughput": speed, "latency": network[1]}
            session.send("Network.enable")
            session.send("Network.emulateNetworkConditions", {"offline": False, **limits})
        page.add_init_script(_WATCH)
        page.goto(f"http://{HOST}:{port}/", wait_until="commit")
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
