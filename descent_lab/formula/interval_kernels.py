"""Compiled loops that round outward. A result that a float holds exactly is not widened.

Nothing changes the processor's rounding mode: each rounding error is recovered exactly, and its
sign says whether to step to the next float. Arguments are flat arrays, and one of a single element
stands for all. NaN bounds mean the empty set. A lower bound is never +inf, nor an upper one -inf.
"""

import math
import sys

import numpy as np

from descent_lab.native import helper, kernel
from descent_lab.objective import Array

LARGEST = sys.float_info.max
SMALLEST = 5e-324
# The maths library is trusted to within this relative error: 8 units in the last place or more.
LIBRARY_ERROR = 2.0**-49

_STEP = 2.0**-53 * (1 + 2.0**-52)
_SPLITTER = 2.0**27 + 1


@helper
def _down(rounded: float, error: float) -> float:
    """A float at or below `rounded + error`. A NaN error is an unknown one."""
    if error >= 0:
        return rounded
    if rounded == math.inf:
        return LARGEST
    return rounded - (abs(rounded) * _STEP + SMALLEST)


@helper
def _sum_down(a: float, b: float) -> float:
    total = a + b
    share = total - a
    return _down(total, (a - (total - share)) + (b - share))


@helper
def _product_error(a: float, b: float, product: float) -> float:
    """Dekker's exact a·b − product, or NaN where overflow or underflow would spoil it."""
    if not 1e-290 < abs(product) < 1e300:
        return math.nan
    a_head = a * _SPLITTER - (a * _SPLITTER - a)
    b_head = b * _SPLITTER - (b * _SPLITTER - b)
    a_tail, b_tail = a - a_head, b - b_head
    return ((a_head * b_head - product) + a_head * b_tail + a_tail * b_head) + a_tail * b_tail


@helper
def _product_down(a: float, b: float) -> float:
    if a == 0 or b == 0:
        return 0.0
    product = a * b
    if product == 0 and (a > 0) == (b > 0):
        return 0.0
    return _down(product, _product_error(a, b, product))


@helper
def _quotient_down(a: float, b: float) -> float:
    """For b of +0.0 or more."""
    quotient = a / b
    if a == 0 or (quotient == 0 and a > 0):
        return 0.0
    product = quotient * b
    return _down(quotient, (a - product) - _product_error(quotient, b, product))


@helper
def _least_product(a: float, b: float, c: float, d: float) -> float:
    """The lower bound of [a, b]·[c, d]."""
    if c >= 0:
        return _product_down(a, c if a >= 0 else d)
    if d <= 0:
        return _product_down(b, c if b >= 0 else d)
    return min(_product_down(a, d), _product_down(b, c))


@helper
def _power_down(x: float, exponent: int) -> float:
    """The lower bound of x·|x|^(exponent − 1)."""
    result, square = math.copysign(1.0, x), x
    while exponent:
        if exponent & 1:
            result = _product_down(result, abs(square))
        exponent >>= 1
        if exponent:
            square = _product_down(square, abs(square))
    return result


@kernel
def add(a: Array, b: Array, c: Array, d: Array, low: Array, high: Array) -> None:
    left, right = a.size > 1, c.size > 1
    for i in range(low.size):
        low[i] = _sum_down(a[i * left], c[i * right])
        high[i] = -_sum_down(-b[i * left], -d[i * right])


@kernel
def multiply(a: Array, b: Array, c: Array, d: Array, low: Array, high: Array) -> None:
    left, right = a.size > 1, c.size > 1
    for i in range(low.size):
        p, q, r, s = a[i * left], b[i * left], c[i * right], d[i * right]
        if p != p or r != r:
            low[i] = high[i] = math.nan
        else:
            low[i], high[i] = _least_product(p, q, r, s), -_least_product(-q, -p, r, s)


@kernel
def divide(a: Array, b: Array, c: Array, d: Array, low: Array, high: Array) -> None:
    left, right = a.size > 1, c.size > 1
    for i in range(low.size):
        p, q, r, s = a[i * left], b[i * left], c[i * right], d[i * right]
        if s <= 0:
            p, q, r, s = -q, -p, -s, -r
        if p != p or not s > 0:
            low[i] = high[i] = math.nan
        elif r < 0 and (p != 0 or q != 0):
            low[i], high[i] = -math.inf, math.inf
        else:
            low[i] = _quotient_down(p, s if p >= 0 else abs(r))
            high[i] = -_quotient_down(-q, s if q <= 0 else abs(r))


@kernel
def whole_power(a: Array, b: Array, exponent: int, low: Array, high: Array) -> None:
    for i in range(low.size):
        p, q = a[i], b[i]
        if exponent % 2 == 0 and p < 0:
            p, q = max(-q, 0.0), max(-p, q)
        low[i], high[i] = _power_down(p, exponent), -_power_down(-q, exponent)


@kernel
def square_root(a: Array, b: Array, low: Array, high: Array) -> None:
    for i in range(low.size):
        p, q = math.sqrt(max(a[i], 0.0)), math.sqrt(b[i])
        if q != q:
            low[i] = high[i] = math.nan
        else:
            low[i] = _down(p, (a[i] - p * p) - _product_error(p, p, p * p)) if p > 0 else 0.0
            high[i] = -_down(-q, (q * q - b[i]) + _product_error(q, q, q * q)) if q > 0 else 0.0


@helper
def _library_down(value: float) -> float:
    if value == math.inf:
        return LARGEST * (1 - LIBRARY_ERROR)
    lowered = value - (abs(value) * LIBRARY_ERROR + 8 * SMALLEST)
    return 0.0 if lowered < 0 < value else lowered


@kernel
def widen(
    a: Array, b: Array, low: Array, high: Array, exact_at: float, floor: float, ceiling: float
) -> None:
    """Allow, in place, for the library's error in `low` = f(a) and `high` = f(b)."""
    for i in range(low.size):
        p = low[i] if a[i] == exact_at else _library_down(low[i])
        q = high[i] if b[i] == exact_at else -_library_down(-high[i])
        if p != p or q != q:
            low[i] = high[i] = math.nan
        else:
            low[i], high[i] = max(p, floor), min(q, ceiling)


@kernel
def wave(a: Array, b: Array, cosine: bool, low: Array, high: Array) -> None:
    for i in range(low.size):
        # In half turns from a crest: crests are the even numbers, troughs the odd ones.
        first, last = a[i] / math.pi - 0.5 * (not cosine), b[i] / math.pi - 0.5 * (not cosine)
        first = np.ceil(first - (abs(first) + 1) * 1e-15)
        last = np.floor(last + (abs(last) + 1) * 1e-15)
        if a[i] != a[i]:
            low[i] = high[i] = math.nan
        elif a[i] != b[i] and not last <= first:
            low[i], high[i] = -1.0, 1.0
        else:
            p = math.cos(a[i]) if cosine else math.sin(a[i])
            q = math.cos(b[i]) if cosine else math.sin(b[i])
            least = min(p if a[i] == 0 else _library_down(p), q if b[i] == 0 else _library_down(q))
            most = -min(
                -p if a[i] == 0 else _library_down(-p), -q if b[i] == 0 else _library_down(-q)
            )
            turns = first == last and a[i] != b[i]
            low[i] = -1.0 if turns and first % 2 == 1 else max(least, -1.0)
            high[i] = 1.0 if turns and first % 2 == 0 else min(most, 1.0)
