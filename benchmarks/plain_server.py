"""The peer of `benchmarks.trajectory`: Adam on Rosenbrock in plain FastAPI, NumPy and Pydantic."""

import numpy as np
from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()


class Run(BaseModel):
    start: list[float]
    learning_rate: float
    steps: int


class Path(BaseModel):
    points: list[list[float]]
    values: list[float]
    gradients: list[list[float]]


@app.post("/trajectory")
async def trajectory(run: Run) -> Path:
    point, m, v = np.array(run.start), np.zeros(2), np.zeros(2)
    points, values, gradients = [], [], []
    for t in range(1, run.steps + 2):
        x, y = point
        gradient = np.array([-2 * (1 - x) - 400 * x * (y - x**2), 200 * (y - x**2)])
        points.append(point.tolist())
        values.append((1 - x) ** 2 + 100 * (y - x**2) ** 2)
        gradients.append(gradient.tolist())
        m = 0.9 * m + 0.1 * gradient
        v = 0.999 * v + 0.001 * gradient**2
        point = point - run.learning_rate * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    return Path(points=points, values=values, gradients=gradients)
