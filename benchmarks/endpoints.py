"""Every computing endpoint over HTTP, on a small and a large input, each new to the server.

`python -m benchmarks.endpoints [SEED]`: another seed gives inputs that nobody has tuned to.
Peers run in this process, so they pay for no HTTP or JSON.
"""

import asyncio
import io
import random
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np
import sympy
from sklearn.linear_model import LogisticRegression

from benchmarks.serving import Connection, serve

REPEATS = 3
WINDOW = [[-3, 3], [-3, 3]]
TERMS = [
    "(x - {})^2",
    "(y + {})^4/20",
    "sin({}*x + y)",
    "exp(-(x - {})^2 - y^2)",
    "sqrt({} + x^2*y^2)",
]

Body = Callable[[bool], Any]


def formula(large: bool) -> str:
    kinds = TERMS[:2] + random.choices(TERMS, k=28 if large else 1)
    return " + ".join(kind.format(round(random.uniform(0.2, 2), 3)) for kind in kinds)


def table(large: bool) -> np.ndarray:
    rows, columns = (50_000, 10) if large else (200, 2)
    draw = np.random.default_rng(random.getrandbits(32))
    features = draw.normal(size=(rows, columns)).round(4)
    return np.column_stack([features, features.sum(axis=1) + draw.logistic(size=rows) > 0])


def on_formula(small: dict[str, Any] | None = None, large: dict[str, Any] | None = None) -> Body:
    return lambda big: {"function": formula(big), **(small or {}), **((large or {}) if big else {})}


def on_data(weights: bool = False, **fields: Any) -> Body:
    def body(large: bool) -> Any:
        rows = table(large)
        labels = rows[:, -1].astype(int).tolist()
        model = {"model": "logistic", "features": rows[:, :-1].tolist(), "labels": labels}
        return {
            "function": model,
            **fields,
            **({"weights": [0.1] * rows.shape[1]} if weights else {}),
        }

    return body


def as_csv(large: bool) -> bytes:
    text = io.BytesIO()
    np.savetxt(text, table(large), "%g", ",")
    return text.getvalue()


FRAMED = {"domain": WINDOW}
RUN = {"start": [2, -1], "steps": 300, **FRAMED}
RACERS = [{"optimizer": name} for name in ("gd", "momentum", "adam")]
CASES: list[tuple[str, Body]] = [
    ("/evaluate", on_formula({"points": [[1, 2]]}, {"points": [[1, 2]] * 20_000})),
    ("/derivatives", on_formula()),
    ("/landscape", on_formula(FRAMED | {"resolution": 100}, {"resolution": 600})),
    ("/trajectory", on_formula(RUN, {"steps": 100_000, "tolerance": 0})),
    ("/swarm", on_formula(FRAMED | {"grid": 32}, {"grid": 256})),
    ("/chord", on_formula({"a": [-2, 1], "b": [2, 0]})),
    ("/critical-points", on_formula(FRAMED)),
    ("/calculus", on_formula(FRAMED)),
    ("/convexity", on_formula(FRAMED)),
    ("/curvature", on_formula({"point": [1, 1]})),
    ("/step", on_formula({"start": [2, -1], "optimizer": "adam", "step": 5})),
    ("/race", on_formula(RUN | {"racers": RACERS, "tune": True}, {"steps": 3000})),
    ("/sweep", on_formula(RUN, {"steps": 3000})),
    ("/escape-odds", on_formula(RUN, {"balls": 2000})),
    ("/code", on_formula({"start": [2, -1], "language": "pytorch"})),
    ("/dataset", as_csv),
    ("/fit", on_data()),
    ("/trajectory", on_data(optimizer="sgd", batch_size=16)),
    ("/landscape", on_data()),
    ("/predict", on_data(weights=True)),
    ("/batch-gradients", on_data(weights=True, batch_size=16)),
    ("/held-out", on_data()),
    ("/regret", lambda large: {"n": 2000 if large else 30, "seed": random.getrandbits(20)}),
    (
        "/regret-curve",
        lambda large: {"resamples": 200 if large else 20, "seed": random.getrandbits(20)},
    ),
]


def peer(path: str, body: Any) -> str | None:
    """Does the same job with the usual library, if there is one, and names it."""
    if path == "/dataset":
        np.genfromtxt(io.BytesIO(body), delimiter=",")
        return "numpy.genfromtxt"
    if path == "/fit":
        model = body["function"]
        solver = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
        solver.fit(model["features"], model["labels"])
        return "scikit-learn"
    if path not in ("/evaluate", "/landscape") or not isinstance(body["function"], str):
        return None
    symbols, expression = sympy.symbols("x y"), sympy.sympify(body["function"])
    if path == "/evaluate":
        slopes = [expression.diff(symbol) for symbol in symbols]
        wanted = [expression, *slopes, *sympy.hessian(expression, symbols)]
        sympy.lambdify(symbols, wanted, cse=True)(*np.array(body["points"], float).T)
    else:
        axis = np.linspace(-3, 3, body["resolution"])
        sympy.lambdify(symbols, expression)(*np.meshgrid(axis, axis))
    return "SymPy + NumPy"


async def measure(connection: Connection, path: str, make: Body, large: bool) -> str:
    ours, theirs, name = [], [], None
    for _ in range(REPEATS):
        body = make(large)
        seconds, status, reply = await connection.send(path, body)
        if status != 200:
            raise RuntimeError(path, reply)
        began = time.perf_counter()
        name = peer(path, body)
        theirs.append(time.perf_counter() - began)
        ours.append(seconds)
    beside = f"{median(theirs) / median(ours):.1f}× {name}" if name else ""
    return f"{1e3 * median(ours):8.0f} ms {beside:24}"


async def main(port: int) -> None:
    connection = await Connection.open(port)
    print(f"{'':24}{'3 terms, or 200×2':36}30 terms, or 50,000×10")
    for path, make in CASES:
        sample = make(False)
        kind = " on data" * (isinstance(sample, dict) and isinstance(sample.get("function"), dict))
        cells = [await measure(connection, path, make, large) for large in (False, True)]
        print(f"{path + kind:24}{''.join(cells)}", flush=True)
    connection.close()


if __name__ == "__main__":
    random.seed(sys.argv[1] if len(sys.argv) > 1 else 0)
    with serve() as (server_port, _):
        asyncio.run(main(server_port))
