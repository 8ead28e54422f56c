"""The small language of claims and placeholders. Python's parser reads it; nothing executes it."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from descent_lab.lessons.errors import LessonError


def _near(value: Any, expected: Any, within: float = 1e-6) -> bool:
    return bool(np.all(np.abs(np.subtract(value, expected)) <= within))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "sum": sum,
    "len": len,
    "sqrt": math.sqrt,
    "log": math.log,
    "near": _near,
    "count": operator.countOf,
    "falling": lambda values: all(map(operator.gt, values, values[1:])),
}
_CONSTANTS = {"true": True, "false": False, "null": None}
_ARITHMETIC: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
# Fields of the API that Python would take for keywords.
_KEYWORD_FIELD = re.compile(r"\.(global|lambda)\b")


def _field(holder: Any, name: str) -> Any:
    """Of a list, the field of each item."""
    if isinstance(holder, list):
        return [_field(item, name) for item in holder]
    if not isinstance(holder, Mapping):
        raise LessonError(f"{holder!r} has no field `{name}`.")
    if name not in holder:
        raise LessonError(f"There is no `{name}` here, only: {', '.join(holder)}.")
    return holder[name]


def _value(node: ast.expr | None, facts: Mapping[str, Any]) -> Any:
    def of(child: ast.expr | None) -> Any:
        return _value(child, facts)

    match node:
        case None:
            return None
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return _CONSTANTS[name] if name in _CONSTANTS else _field(facts, name)
        case ast.List(items):
            return [of(item) for item in items]
        case ast.Attribute(holder, name) | ast.Subscript(holder, ast.Constant(str(name))):
            return _field(of(holder), name)
        case ast.Subscript(holder, index):
            return of(holder)[of(index)]
        case ast.Slice(low, high, step):
            return slice(of(low), of(high), of(step))
        case ast.UnaryOp(ast.USub(), operand):
            return -of(operand)
        case ast.UnaryOp(ast.Not(), operand):
            return not _truth(of(operand))
        case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
            return _ARITHMETIC[type(sign)](float(of(left)), float(of(right)))
        case ast.BoolOp(word, parts):
            return (all if isinstance(word, ast.And) else any)(_truth(of(part)) for part in parts)
        case ast.Compare(left, signs, rest) if all(type(sign) in _COMPARISONS for sign in signs):
            sides = [of(side) for side in (left, *rest)]
            return all(_COMPARISONS[type(s)](*sides[k : k + 2]) for k, s in enumerate(signs))
        case ast.Call(ast.Name(name), arguments, []):
            return _field(FUNCTIONS, name)(*map(of, arguments))
    raise LessonError(f"A lesson cannot use `{ast.unparse(node)}`.")


def _truth(value: Any) -> bool:
    """Strict, so that an undecided `null` is never read as "no"."""
    if not isinstance(value, bool):
        raise LessonError(
            f"Expected true or false, but got {str(value)[:80]}. Compare it with `==`."
        )
    return value


def evaluate(text: str, facts: Mapping[str, Any]) -> Any:
    try:
        source = _KEYWORD_FIELD.sub(r'["\1"]', " ".join(text.split()))
        return _value(ast.parse(source, mode="eval").body, facts)
    except SyntaxError as error:
        raise LessonError(f"Cannot read `{text}`: {error.msg}.") from None
    except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise LessonError(f"Cannot work out `{text}`: {error}.") from None


def holds(claim: str, facts: Mapping[str, Any]) -> bool:
    return _truth(evaluate(claim, facts))
