"""Record torch.optim's paths, so that the tests need no torch.

Run `python scripts/make_torch_reference.py` with torch installed.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

TARGET = Path(__file__).parents[1] / "tests" / "optimizers" / "torch_reference.json"
STEPS, KEPT = 200, [1, 2, 5, 6, 7, 50, 200]

# Without this, NAdam keeps its product of momenta in float32.
torch.set_default_dtype(torch.float64)

PROBLEMS: dict[str, tuple[list[float], Callable[[Any], Any]]] = {
    "(1-x)^2 + 10(y-x^2)^2": (
        [-1.2, 1.0],
        lambda p: (1 - p[0]) ** 2 + 10 * (p[1] - p[0] ** 2) ** 2,
    ),
    "sin(x y) + exp(z/3) + sqrt(1 + x^2 + y^2 z^2) + tanh(y) + softplus(-z)": (
        [0.7, -1.3, 2.0],
        lambda p: (
            (p[0] * p[1]).sin()
            + (p[2] / 3).exp()
            + (1 + p[0] ** 2 + p[1] ** 2 * p[2] ** 2).sqrt()
            + p[1].tanh()
            + torch.nn.functional.softplus(-p[2])
        ),
    ),
}
BETAS = {"beta1": 0.7, "beta2": 0.95, "eps": 1e-3, "weight_decay": 0.05}
# Our name: torch's class, its fixed arguments, the rate, and options other than the defaults.
RULES: dict[str, tuple[str, dict[str, Any], float, dict[str, float]]] = {
    "gd": ("SGD", {}, 0.005, {"weight_decay": 0.1}),
    "momentum": ("SGD", {"momentum": 0.9}, 0.002, {"momentum": 0.5, "weight_decay": 0.1}),
    "nesterov": (
        "SGD",
        {"momentum": 0.9, "nesterov": True},
        0.002,
        {"momentum": 0.6, "weight_decay": 0.1},
    ),
    "adagrad": ("Adagrad", {}, 0.1, {"eps": 0.01, "weight_decay": 0.1}),
    "rmsprop": (
        "RMSprop",
        {},
        0.002,
        {"alpha": 0.9, "eps": 0.1, "momentum": 0.4, "weight_decay": 0.1},
    ),
    "adadelta": ("Adadelta", {}, 0.5, {"rho": 0.8, "eps": 1e-5, "weight_decay": 0.1}),
    "adam": ("Adam", {}, 0.005, BETAS),
    "adamw": ("AdamW", {}, 0.005, BETAS),
    "nadam": ("NAdam", {}, 0.005, BETAS),
    "radam": ("RAdam", {}, 0.005, BETAS),
}


def path(formula: str, name: str, options: dict[str, float], schedule: str) -> list[list[float]]:
    (start, function), (kind, fixed, rate, _) = PROBLEMS[formula], RULES[name]
    arguments = fixed | options
    if "beta1" in arguments:
        arguments["betas"] = arguments.pop("beta1"), arguments.pop("beta2")
    point = torch.tensor(start, requires_grad=True)
    optimizer = getattr(torch.optim, kind)([point], lr=rate, **arguments)
    schedulers = torch.optim.lr_scheduler
    makers: dict[str, Callable[[], Any]] = {
        "constant": lambda: schedulers.StepLR(optimizer, STEPS, 1),
        "step": lambda: schedulers.StepLR(optimizer, STEPS // 4, 0.5),
        "cosine": lambda: schedulers.CosineAnnealingLR(optimizer, STEPS),
    }
    scheduler = makers[schedule]()
    points = [start]
    for _step in range(STEPS):
        optimizer.zero_grad()
        function(point).backward()
        optimizer.step()
        scheduler.step()
        points.append(point.tolist())
    return [points[step] for step in KEPT]


def main() -> None:
    runs = []
    for (formula, (start, _)), schedule in zip(PROBLEMS.items(), ("step", "cosine"), strict=True):
        for name, (_kind, _fixed, rate, changed) in RULES.items():
            for options, timing in (({}, "constant"), (changed, schedule)):
                request: dict[str, Any] = {
                    "function": formula,
                    "start": start,
                    "optimizer": name,
                    "options": options,
                }
                request |= {"learning_rate": rate, "schedule": timing, "steps": STEPS}
                runs.append({"request": request, "points": path(formula, name, options, timing)})
    rows = ",\n".join(json.dumps(run) for run in runs)
    TARGET.write_text(
        f'{{"torch": "{torch.__version__}", "steps": {KEPT}, "runs": [\n{rows}\n]}}\n'
    )


if __name__ == "__main__":
    main()
