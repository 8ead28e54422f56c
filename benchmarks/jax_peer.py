"""The formulas of the descent benchmarks, and the same descents in JAX + Optax."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import optax

jax.config.update("jax_enable_x64", True)

# Our text, and the same function for JAX. Half have sin, cos or exp.
FORMULAS: dict[str, Callable[..., Any]] = {
    "x^2 + 10y^2": lambda x, y: x**2 + 10 * y**2,
    "(1-x)^2 + 100(y-x^2)^2": lambda x, y: (1 - x) ** 2 + 100 * (y - x**2) ** 2,
    "(x^2+y-11)^2 + (x+y^2-7)^2": lambda x, y: (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2,
    "(4 - 2.1x^2 + x^4/3)x^2 + x y + (4y^2 - 4)y^2": lambda x, y: (
        (4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + (4 * y**2 - 4) * y**2
    ),
    "sqrt(1 + x^2 + 3y^2) + x/(2 + y^2)": lambda x, y: (
        jnp.sqrt(1 + x**2 + 3 * y**2) + x / (2 + y**2)
    ),
    "20 + x^2 - 10cos(2pi x) + y^2 - 10cos(2pi y)": lambda x, y: (
        20 + x**2 - 10 * jnp.cos(2 * jnp.pi * x) + y**2 - 10 * jnp.cos(2 * jnp.pi * y)
    ),
    "sin(x + y) + (x - y)^2 - 1.5x + 2.5y": lambda x, y: (
        jnp.sin(x + y) + (x - y) ** 2 - 1.5 * x + 2.5 * y
    ),
    "x^2/10 - exp(-(x-1)^2 - y^2) - 2exp(-(x+1)^2 - y^2)": lambda x, y: (
        x**2 / 10 - jnp.exp(-((x - 1) ** 2) - y**2) - 2 * jnp.exp(-((x + 1) ** 2) - y**2)
    ),
    "exp(x + 3y - 0.1) + exp(x - 3y - 0.1) + exp(-x - 0.1)": lambda x, y: (
        jnp.exp(x + 3 * y - 0.1) + jnp.exp(x - 3 * y - 0.1) + jnp.exp(-x - 0.1)
    ),
    "log(1 + exp(x - y)) + (x^2 + y^2)/10": lambda x, y: (
        jax.nn.softplus(x - y) + (x**2 + y**2) / 10
    ),
}
RATE = 0.0005


def descent(function: Callable[..., Any], optimizer: str, steps: int, loop: str) -> Any:
    """A jitted descent from `(x, y)`: its ends, or with `loop="path"` every point and gradient."""
    rule = optax.adam(RATE) if optimizer == "adam" else optax.sgd(RATE)
    # An array for each variable is the layout that XLA vectorises best.
    slope = jax.value_and_grad(lambda point: function(*point).sum())

    def step(carry: Any, _: Any = None) -> Any:
        point, state = carry
        value, gradient = slope(point)
        change, state = rule.update(gradient, state)
        record = (point, value, gradient) if loop == "path" else None
        return (optax.apply_updates(point, change), state), record

    def run(point: Any) -> Any:
        carry = point, rule.init(point)
        if loop == "fori_loop":
            return jax.lax.fori_loop(0, steps, lambda _, carry: step(carry)[0], carry)[0]
        (end, _), path = jax.lax.scan(step, carry, length=steps)
        return path if loop == "path" else end

    return jax.jit(run)
