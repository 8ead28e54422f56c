"""Numbers and points as a sentence gives them."""

import numpy as np

from descent_lab.objective import Array

_MOST_COORDINATES = 4


def number(value: float, digits: int = 6) -> str:
    """To so many significant digits, except that a whole part below a million stays whole."""
    if 10**digits <= abs(value) * (1 + 10.0**-digits) and abs(value) < 1e6:
        return f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"


def numbers_apart(first: float, second: float, digits: int = 4) -> tuple[str, str]:
    """With enough digits that different numbers read differently."""
    while digits < 17 and first != second and number(first, digits) == number(second, digits):
        digits += 1
    return number(first, digits), number(second, digits)


def place(point: Array, digits: int | None = None) -> str:
    """Each coordinate has its own digits, however large the others are."""
    digits = digits or (6 if len(point) <= 2 else 4)
    parts = [number(x, digits) for x in point[:_MOST_COORDINATES].tolist()]
    parts += ["…"] * (len(point) > _MOST_COORDINATES)
    return parts[0] if len(point) == 1 else f"({', '.join(parts)})"


def places_apart(first: Array, second: Array) -> tuple[str, str]:
    for digits in (None, 8, 11, 14, 17):
        if place(first, digits) != place(second, digits):
            return place(first, digits), place(second, digits)
    return place(first), place(second)


def without_rounding_noise(point: Array, start: Array) -> Array:
    """A solver leaves a zero as 1e-25. A problem whose start is tiny keeps its tiny numbers."""
    least = 1e-12 * min(1.0, max(map(abs, [*start.tolist(), *point.tolist()])))
    return np.array([0.0 if abs(x) < least else x for x in point.tolist()])


def percent(share: float) -> str:
    """Never rounds some to none, or most to all."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
