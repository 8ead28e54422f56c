"""The parabola or ellipse that second derivatives give at one point."""

import numpy as np

from app.objective import Array

_OUTLINE_POINTS = 65


def principal(hessian: Array) -> tuple[Array, Array]:
    """The curvatures, lowest first, with a direction in each row. Rounding's leftovers are 0."""
    curvatures, columns = np.linalg.eigh(hessian)
    noise = 4 * len(hessian) * np.finfo(float).eps * np.abs(curvatures).max()
    return np.where(np.abs(curvatures) <= noise, 0.0, curvatures), np.ascontiguousarray(columns.T)


def shape_name(curvatures: Array) -> str:
    if curvatures[0] < 0 < curvatures[-1]:
        return "saddle"
    return "bowl" if curvatures[0] > 0 else "dome" if curvatures[-1] < 0 else "degenerate"


def semi_axes(curvatures: Array, directions: Array, radius: float) -> Array:
    """Of a contour of the local quadratic, the longer being `radius`. Else both are `radius`."""
    if shape_name(curvatures) not in ("bowl", "dome"):
        return radius * directions
    sizes = np.abs(curvatures)
    return np.asarray(radius * np.sqrt(sizes.min() / sizes)[:, None] * directions)


def ellipse(centre: Array, axes: Array) -> Array:
    angles = np.linspace(0, 2 * np.pi, _OUTLINE_POINTS)
    return np.asarray(centre + np.column_stack([np.cos(angles), np.sin(angles)]) @ axes)


def parabola(x: float, value: float, slope: float, curvature: float, radius: float) -> Array:
    """Rows of (x, height)."""
    offsets = np.linspace(-radius, radius, _OUTLINE_POINTS)
    return np.column_stack([x + offsets, value + offsets * (slope + offsets * curvature / 2)])
