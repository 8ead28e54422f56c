"""Synthetic homework: runs written as students write them, with nothing of the library in them."""

import numpy as np
import pytest

FORMULAS = {
    "x^2 + x*y + 3y^2": (lambda p: p[0] ** 2 + p[0] * p[1] + 3 * p[1] ** 2, 2, 0.1),
    "(1-x)^2 + 100(y-x^2)^2": (
        lambda p: (1 - p[0]) ** 2 + 100 * (p[1] - p[0] ** 2) ** 2,
        2,
        0.0002,
    ),
    "(x^2+y-11)^2 + (x+y^2-7)^2": (
        lambda p: (p[0] ** 2 + p[1] - 11) ** 2 + (p[0] + p[1] ** 2 - 7) ** 2,
        2,
        0.005,
    ),
    "x^4 - 3x^2 + x": (lambda p: p[0] ** 4 - 3 * p[0] ** 2 + p[0], 1, 0.03),
    "x^2 + 2y^2 + 3z^2 + x*y*z/4 + x*y": (
        lambda p: p[0] ** 2 + 2 * p[1] ** 2 + 3 * p[2] ** 2 + p[0] * p[1] * (1 + p[2] / 4),
        3,
        0.05,
    ),
}
ADAPTIVE = ["adagrad", "rmsprop", "adam"]
BY_HAND = ["gd", "momentum", "nesterov", *ADAPTIVE]
IN_TORCH = {
    "gd": ("SGD", {}),
    "momentum": ("SGD", {"momentum": 0.9}),
    "nesterov": ("SGD", {"momentum": 0.9, "nesterov": True}),
    "adagrad": ("Adagrad", {}),
    "rmsprop": ("RMSprop", {}),
    "adadelta": ("Adadelta", {}),
    "adam": ("Adam", {}),
    "adamw": ("AdamW", {}),
    "nadam": ("NAdam", {}),
    "radam": ("RAdam", {}),
}
# Each mistake, its diagnosis, and the optimizers that it shows in.
MISTAKES = {
    "sign": ("sign", BY_HAND),
    "half": ("scale", ["gd", "momentum", "nesterov"]),
    "factor": ("scale", ["gd", "momentum"]),
    "rate": ("learning_rate", ADAPTIVE),
    "in_place": ("in_place", BY_HAND),
    "partial_sign": ("partial", BY_HAND),
    "partial_term": ("partial", ["gd", "momentum"]),
    "uncorrected": ("bias_correction", ["adam"]),
    "stale": ("stale_gradient", BY_HAND),
    "frozen": ("stale_gradient", ["gd", "momentum"]),
    "no_zero_grad": ("accumulated_gradient", ["gd", "adam"]),
    "average": ("variant", ["momentum"]),
    "look_ahead": ("variant", ["nesterov"]),
    "reset": ("state_reset", ["momentum", "rmsprop"]),
    "swapped": ("swapped", ["gd", "adam"]),
    "unprojected": ("no_projection", ["gd", "momentum"]),
    "labels": ("labels", ["gd", "adam"]),
    "no_intercept": ("no_intercept", ["gd", "momentum"]),
    "sum": ("scale", ["gd"]),
}


class Exercise:
    """A formula or a model, with a loss for torch and a gradient for NumPy."""

    def __init__(self, random, model=False):
        if model:
            self._draw_model(random)
        else:
            self.function = random.choice(list(FORMULAS))
            self.loss, self.size, self.rate = FORMULAS[self.function]
        self.start = random.uniform(0.4, 2, self.size) * random.choice([-1, 1], self.size)
        if random.random() < 0.5:
            self.start = self.start.round(1)

    def _draw_model(self, random):
        kind = random.choice(["logistic", "least_squares"])
        self.count, self.size, self.rate = (
            int(random.integers(6, 30)),
            int(random.integers(2, 8)),
            0.1,
        )
        features = random.normal(size=(self.count, self.size - 1))
        self.design = np.column_stack([np.ones(self.count), features])
        self.logistic = kind == "logistic"
        self.y = np.arange(self.count) % 2.0 if self.logistic else random.normal(size=self.count)
        self.function = {"model": str(kind), "features": features, "labels": self.y}

    def loss(self, w):
        torch = pytest.importorskip("torch")
        z, y = torch.tensor(self.design, dtype=w.dtype) @ w, torch.tensor(self.y, dtype=w.dtype)
        if self.logistic:
            return torch.nn.functional.binary_cross_entropy_with_logits(z, y)
        return ((z - y) ** 2).mean()

    def gradient(self, w, signs=False):
        if not isinstance(self.function, dict):
            # The complex step is exact for polynomials.
            return np.array([self.loss(w + 1e-30j * e).imag * 1e30 for e in np.eye(self.size)])
        z, y = self.design @ w, 2 * self.y - 1 if signs else self.y
        return self.design.T @ (1 / (1 + np.exp(-z)) - y if self.logistic else 2 * (z - y)) / len(y)


def torch_run(exercise, optimizer, rate, steps, dtype):
    torch = pytest.importorskip("torch")
    name, options = IN_TORCH[optimizer]
    point = torch.tensor(exercise.start, dtype=getattr(torch, dtype), requires_grad=True)
    method, points = getattr(torch.optim, name)([point], rate, **options), [point.tolist()]
    for _ in range(steps):
        method.zero_grad()
        exercise.loss(point).backward()
        method.step()
        points.append(point.tolist())
    return np.array(points)


def numpy_run(exercise, optimizer, rate, steps, mistake=None, rounded=lambda x: x, eps=None):
    """`rounded` is applied to all that a hand calculation writes down."""

    def gradient(x):
        g = exercise.gradient(x, signs=mistake == "labels")
        g *= {"half": 0.5, "factor": 1 / 3, "sum": getattr(exercise, "count", 1)}.get(mistake, 1)
        g[-1] *= -1 if mistake == "partial_sign" else 1
        g[-1] -= np.sin(x[0]) + 2 if mistake == "partial_term" else 0
        g[0] *= mistake != "no_intercept"
        return rounded(g[::-1] if mistake == "swapped" else g)

    def direction(g, m, v, t):
        if optimizer == "gd":
            return g, m, v
        if optimizer in ("momentum", "nesterov"):
            m = 0.9 * m + (0.1 if mistake == "average" else 1) * g
            return (m if optimizer == "momentum" or mistake == "look_ahead" else g + 0.9 * m), m, v
        top = g
        if optimizer == "adam":
            m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
            top, square = (
                (m, v) if mistake == "uncorrected" else (m / (1 - 0.9**t), v / (1 - 0.999**t))
            )
        else:
            square = v = v + g**2 if optimizer == "adagrad" else 0.99 * v + 0.01 * g**2
        tiny = eps or (1e-10 if optimizer == "adagrad" else 1e-8)
        root = np.sqrt(square + tiny) if mistake == "eps_inside" else np.sqrt(square) + tiny
        return top / root, m, v

    x = np.array(rounded(exercise.start))
    rate *= {"sign": -1, "rate": 0.3}.get(mistake, 1)
    m, v, total = np.zeros((3, exercise.size))
    points, kept = [x.copy()], gradient(x)
    for t in range(1, steps + 1):
        if mistake == "reset":
            m, v = 0 * m, 0 * v
        if mistake == "in_place":
            for i in range(len(x)):
                move, m[i], v[i] = direction(gradient(x)[i], m[i], v[i], t)
                x[i] -= rate * move
        else:
            g = gradient(x - rate * 0.9 * m if mistake == "look_ahead" else x)
            if mistake == "no_zero_grad":
                g = total = total + g
            if mistake in ("stale", "frozen"):
                g, kept = kept, g if mistake == "stale" else kept
            move, m, v = direction(g, m, v, t)
            x = rounded(x - rate * move)
        points.append(x.copy())
    return np.array(points)


def to_digits(digits):
    return np.vectorize(lambda x: float(f"{x:.{digits}g}"))


PRINTS = {
    "full": lambda x: x,
    "3 decimals": lambda x: np.round(x, 3),
    "4 decimals": lambda x: np.round(x, 4),
    "8 decimals": lambda x: np.round(x, 8),
    "3 digits": to_digits(3),
    "4 digits": to_digits(4),
}


def right_homework(seed):
    """The keywords of a check that must agree. A third of the rates are far too high."""
    random = np.random.default_rng(seed)
    exercise = Exercise(random, model=random.random() < 0.3)
    tool = random.choice(["numpy", "hand", "float32", "float64"])
    optimizer = str(random.choice(list(IN_TORCH) if "float" in tool else BY_HAND))
    rate = exercise.rate if optimizer in ("gd", "momentum", "nesterov") else 0.05
    rate *= random.choice([0.01, 0.3, 1, 1, 4, 8])
    steps, printing = int(random.choice([3, 10, 40, 200])), random.choice(list(PRINTS))
    with np.errstate(all="ignore"):
        if "float" in tool:
            points = torch_run(exercise, optimizer, rate, steps, tool)
        else:
            rounded = PRINTS[printing if tool == "hand" else "full"]
            points = numpy_run(exercise, optimizer, rate, steps, rounded=rounded)
        gradients = None
        if tool != "float32" and seed % 4 == 0:
            gradients = PRINTS[printing](np.array([exercise.gradient(p) for p in points]))
        points = PRINTS[printing](points)
    if random.random() < 0.3:
        printed = pytest.importorskip("torch").tensor if tool == "float32" else np.array
        points = "\n".join(f"step {t}: x = {printed(p.tolist())}" for t, p in enumerate(points))
    keywords = {"optimizer": optimizer, "learning_rate": rate, "points": points}
    keywords["gradients"] = gradients
    return {"function": exercise.function, **keywords}, f"{tool}, {printing}"


def wrong_homework(seed):
    """The keywords of a check, the diagnosis, and how far the run is from the right one."""
    random = np.random.default_rng(seed)
    mistake = list(MISTAKES)[seed % len(MISTAKES)]
    diagnosis, optimizers = MISTAKES[mistake]
    on_data = mistake in ("labels", "no_intercept", "sum")
    while True:
        exercise = Exercise(random, model=on_data or random.random() < 0.3)
        sizes = {"swapped": [2], "in_place": range(2, 9)}.get(mistake, range(1, 9))
        suits = exercise.size in sizes and (exercise.size > 1 or diagnosis != "partial")
        if suits and (mistake != "labels" or exercise.logistic):
            break
    optimizer = str(random.choice(optimizers))
    rate = (0.05 if optimizer in ADAPTIVE else exercise.rate) * random.choice([0.3, 1])
    steps, printing = int(random.choice([5, 10, 30])), random.choice(list(PRINTS))
    with np.errstate(all="ignore"):
        points = numpy_run(exercise, optimizer, rate, steps, mistake)
        right, bounds = numpy_run(exercise, optimizer, rate, steps), None
        if mistake == "unprojected":
            reach = np.abs(points[2] - points[0]).max() / 2
            bounds = np.column_stack([points[0] - reach, points[0] + reach])
            right = np.clip(right, *bounds.T)
        distance = np.nanmax(np.abs(points - right) / np.maximum(1, np.abs(right)))
        points = PRINTS[printing](points)
    keywords = {"optimizer": optimizer, "learning_rate": rate, "points": points, "bounds": bounds}
    return (
        {"function": exercise.function, **keywords},
        diagnosis,
        distance,
        f"{mistake}, {printing}",
    )
