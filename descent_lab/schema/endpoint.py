"""Makes one statement of an endpoint serve both Python and the server."""

import inspect
from collections.abc import Callable, Mapping
from contextvars import Context
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np
from pydantic import ValidationError

from descent_lab import work
from descent_lab.errors import InvalidInput
from descent_lab.schema.frames import as_columns, as_labels
from descent_lab.schema.records import Record
from descent_lab.schema.replies import Reply
from descent_lab.schema.strict import Strict, explain, wire_name

Fields = ParamSpec("Fields")
Request = TypeVar("Request", bound=Strict)
Result = TypeVar("Result", bound=Record)


@dataclass(frozen=True)
class Endpoint:
    request: type[Strict]
    result: type[Record]
    topic: str
    # The server sends this reply as it is. Only Python's callers pay for making it a `result`.
    reply: Callable[[Any], Reply]

    @property
    def path(self) -> str:
        return "/" + self.reply.__name__.replace("_", "-")

    def validate(self, fields: Mapping[str, Any]) -> Strict:
        try:
            return self.request.model_validate(fields)
        except ValidationError as error:
            location, message = explain(error.errors()[0])
            raise InvalidInput(message, str(location[0]) if location else None) from None


REGISTERED: dict[str, Endpoint] = {}
_TABLES = {"table": as_columns, "features": as_columns, "labels": as_labels}


def _as_json_would_give(value: Any) -> Any:
    """Arrays, data frames and tuples as lists, so that one set of checks serves every caller."""
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    if isinstance(value, list | tuple | range):
        return [_as_json_would_give(item) for item in value]
    if isinstance(value, Mapping):
        tables = {name: _TABLES[name](value[name]) for name in _TABLES if name in value}
        return {name: _as_json_would_give(item) for name, item in {**value, **tables}.items()}
    return value


def _signature(request: type[Strict], result: type[Record]) -> inspect.Signature:
    kind = inspect.Parameter
    parameters = [
        kind(
            name,
            kind.POSITIONAL_OR_KEYWORD if field.kw_only is False else kind.KEYWORD_ONLY,
            default=kind.empty if field.is_required() else field.default,
        )
        for name, field in request.model_fields.items()
    ]
    return inspect.Signature(sorted(parameters, key=lambda p: p.kind), return_annotation=result)


def endpoint(
    request: Callable[Fields, Request], result: type[Result], topic: str
) -> Callable[[Callable[[Request], Reply]], Callable[Fields, Result]]:
    """Register a function from a request to its reply, and give it the request's fields instead.

    Editors take the arguments from the request's constructor. A field with `kw_only=False` may be
    given by position.
    """

    def register(reply: Callable[[Request], Reply]) -> Callable[Fields, Result]:
        entry = Endpoint(cast(type[Strict], request), result, topic, reply)
        REGISTERED[reply.__name__] = entry
        signature = _signature(entry.request, result)

        @wraps(reply)
        def call(*args: Any, **keywords: Any) -> Result:
            fields = signature.bind_partial(*args).arguments
            if twice := fields.keys() & keywords.keys():
                raise InvalidInput(f"`{min(twice)}` is given twice. Give it once.", min(twice))
            given = {wire_name(name): value for name, value in (fields | keywords).items()}
            checked = entry.validate(_as_json_would_give(given))
            answer = Context().run(work.perform, lambda: entry.reply(checked), work.Job())
            return result.model_validate(answer)

        call.__signature__ = signature  # type: ignore[attr-defined]
        return call

    return register
