"""The server's memory over 20,000 distinct formulas: `python -m benchmarks.soak [COUNT]`."""

import asyncio
import sys

import psutil

from benchmarks.serving import Connection, serve


async def soak(port: int, server: psutil.Process, count: int) -> None:
    connection = await Connection.open(port)
    for index in range(1, count + 1):
        shift, power = index / count, 2 + 2 * (index % 3)
        function = f"(x - {shift})^2 + {1 + index % 9}y^{power} + sin({shift}x)"
        requests: list[tuple[str, object]] = [
            ("/trajectory", {"function": function, "start": [1, 0.5]})
        ]
        if index % 10 == 0:  # what the page adds: vector code, a proof, and their caches
            window: dict[str, object] = {"function": function, "domain": [[-2, 2], [-2, 2]]}
            requests += [("/swarm", window | {"grid": 32}), ("/convexity", window)]
        for path, body in requests:
            _, status, reply = await connection.send(path, body)
            if status != 200:
                raise RuntimeError(reply)
        if index % (count // 10) == 0:
            print(f"{index:7,} formulas {server.memory_info().rss / 1e6:6.0f} MB", flush=True)
    connection.close()


if __name__ == "__main__":
    with serve() as (server_port, process):
        total = int(sys.argv[1]) if len(sys.argv) > 1 else 20_000
        asyncio.run(soak(server_port, psutil.Process(process.pid), total))
