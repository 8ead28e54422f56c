"""Calls a Python function with symbols, and checks the graph against the function itself."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from descent_lab import limits
from descent_lab.errors import InvalidInput
from descent_lab.formula.formula import Formula, formula_from
from descent_lab.formula.graph import Node, ordered, variable
from descent_lab.formula.parsing.declaration import name_in
from descent_lab.formula.parsing.stable import stabilised
from descent_lab.formula.reading import Reading
from descent_lab.formula.tracing.symbols import TOO_LONG, Symbol, Symbols, Untraceable, node_of
from descent_lab.formula.tracing.writing import formula_text
from descent_lab.formula.vocabulary import SPELLINGS
from descent_lab.objective import Array

_UNWRITTEN = "This function is too long to write as a formula, so it has no link and no script."


@dataclass(frozen=True)
class Traced:
    # Formula text where that is short enough, so that links and scripts can hold it.
    function: str | Reading
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Call:
    """One way to hand a point to the function: as a vector, or as separate numbers."""

    function: Callable[..., Any]
    names: tuple[str, ...]
    as_vector: bool

    def __call__(self, point: np.ndarray[Any, Any]) -> Any:
        value = np.asarray(self.function(point) if self.as_vector else self.function(*point))
        if value.size != 1:
            raise ValueError(
                f"it returned {value.size} numbers, but must return one, such as their sum"
            )
        return value.item()

    def graph(self) -> Node:
        symbols = [Symbol(variable(index)) for index in range(len(self.names))]
        return node_of(self(np.array(symbols, object).view(Symbols)))


def _names(wanted: list[str]) -> tuple[str, ...]:
    """The function's own names for its variables, if a formula can use them all."""
    names = tuple(name_in(name) or "" for name in wanted)
    if len(set(names) - {"", "pi", *SPELLINGS}) == len(wanted):
        return names
    return tuple(f"x{index + 1}" for index in range(len(wanted)))


def _calls(function: Callable[..., Any], size: int | None) -> Iterator[_Call]:
    """The ways in which the function may want its variables, the likeliest first."""
    try:
        arguments = list(inspect.signature(function).parameters.values())
    except ValueError:  # a built-in, such as np.sin
        arguments = []
    positional = [a for a in arguments if a.kind in (a.POSITIONAL_ONLY, a.POSITIONAL_OR_KEYWORD)]
    needed = [a.name for a in positional if a.default is a.empty]
    if len(needed) > 1:
        yield _Call(function, _names(needed), False)
        return
    stem = needed[0] if needed else "x"
    spread = not needed and any(a.kind is a.VAR_POSITIONAL for a in arguments)
    for length in [size] if size else [2, 1, *range(3, limits.VARIABLES + 1)]:
        if length == 1:
            yield _Call(function, _names([stem]), False)
        yield _Call(function, _names([f"{stem}{i + 1}" for i in range(length)]), not spread)


def _refusal(reason: str, cause: BaseException | None = None) -> InvalidInput:
    frames = traceback.extract_tb(cause.__traceback__) if cause else []
    theirs = [f for f in frames if Path(f.filename).parent != Path(__file__).parent]
    lines = [f.line for f in theirs if f.filename == theirs[0].filename]
    where = f" at `{lines[-1]}`" if lines and lines[-1] else ""
    return InvalidInput(f"This function cannot be traced{where}. {reason}", "function")


def _first_that_traces(function: Callable[..., Any], size: int | None) -> tuple[_Call, Node]:
    failures = []
    for call in _calls(function, size):
        if len(call.names) > limits.VARIABLES:
            raise _refusal(f"It has {len(call.names)} variables; the limit is {limits.VARIABLES}.")
        try:
            return call, call.graph()
        except Untraceable as error:
            raise _refusal(str(error), error) from None
        except Exception as error:
            failures.append((call, error))
    call, failure = failures[0]
    given = f"a vector of {len(call.names)}" if call.as_vector else ", ".join(call.names)
    reason = (
        f"Given {given}, it failed with {type(failure).__name__}: {str(failure).rstrip('. ')}. "
        "Write it with operators and NumPy's functions, and return one number."
    )
    raise _refusal(reason, failure) from failure


def _disagreement(call: _Call, formula: Formula, near: Array | None) -> str | None:
    """Where the formula and the function part, among seeded points of several sizes and signs."""
    random = np.random.default_rng(0).standard_normal((12, len(call.names)))
    points = random * np.resize([0.1, 1, 5], (12, 1))
    points = np.vstack([points[:6], abs(points[6:])])
    if near is not None and len(near) == len(call.names):
        points = np.vstack([points, near + 1e-3 * random[:2]])
    for point, traced in zip(points, formula.values(points), strict=True):
        try:
            own = call(point.copy())
        except (ArithmeticError, ValueError):
            own = np.nan
        except Exception as error:
            return f"Given plain numbers, it failed with {type(error).__name__}: {error}."
        if not (np.isinf(own) or np.isclose(traced, own, 1e-7, 1e-11, equal_nan=True)):
            return f"At {point.round(4).tolist()} it gives {own:g}, but its trace gives {traced:g}."
    return None


def _as_text(reading: Reading) -> str | None:
    text = formula_text(reading.graph, reading.variables)
    with suppress(InvalidInput):  # too long or too deep for the parser
        return text if text and formula_from(text) else None
    return None


def trace(
    function: Callable[..., Any], parameters: dict[str, Any], near: Array | None = None
) -> Traced:
    """`parameters` are keywords for `function`. A point `near` tells the length of its vector."""
    bound = partial(function, **parameters)
    call, graph = _first_that_traces(bound, None if near is None else len(near))
    if len(ordered([graph])) > limits.TRACED_OPERATIONS:
        raise _refusal(TOO_LONG)
    if _first_that_traces(bound, len(call.names))[1] is not graph:
        raise _refusal(
            "Two calls computed different things, so it is random or keeps state. Draw any random "
            "numbers once, outside it. For a noisy gradient, give `noise`."
        )
    literal = Reading(graph, call.names, (), "f", "<math><mi>f</mi></math>", (_UNWRITTEN,))
    given = _as_text(literal) or replace(literal, graph=stabilised(graph))
    # A formula is rewritten so as not to overflow, and may then be more accurate than the function.
    if _disagreement(call, formula_from(given), near) and (
        fault := _disagreement(call, formula_from(literal), near)
    ):
        raise _refusal(f"{fault} Use only operators and NumPy's functions, and test no types.")
    guess = f"No point or window gives the vector's length, so it is {len(call.names)}."
    return Traced(given, (guess,) if near is None and call.as_vector else ())
