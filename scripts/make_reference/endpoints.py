"""A page for each topic's routes, one for the types that they share, and an index."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, get_args

from fastapi.routing import APIRoute
from pydantic import BaseModel

from app.main import app
from descent_lab.endpoints import all_endpoints

from .markdown import anchor, default_of, prose, table, type_of

Model = type[BaseModel]

_TOPICS = ("Descent", "Experiments", "Functions", "Analysis", "Data", "Lessons", "Server")
_READING = (
    "`[number]` is a list of numbers. A reply may leave out a field that is marked with ?, and "
    "others are null where they do not apply. [The API](../README.md) has the common rules."
)


def _models_in(annotation: Any) -> Iterator[Model]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from _models_in(part)


def _is_shared(model: type) -> bool:
    return model.__module__.startswith("descent_lab.schema.")


def _declared(model: type) -> set[str]:
    return inspect.get_annotations(model).keys() & getattr(model, "model_fields", {}).keys()


def _first_paragraph(text: str) -> str:
    return prose(text.split("\n\n")[0])


@dataclass
class _Pages:
    blocks: dict[str, list[str]] = field(default_factory=dict)
    # The page on which each named type has its section.
    homes: dict[str, str] = field(default_factory=dict)
    unwritten: list[Model] = field(default_factory=list)
    # GET and POST of one path share a reply, which is described once.
    replies: set[Model] = field(default_factory=set)

    def link(self, model: Model, page: str) -> str:
        name = model.__name__
        if name not in self.homes:
            self.homes[name] = "shared" if _is_shared(model) else page
            self.unwritten.append(model)
        return f"[{name}]({self.homes[name]}.md#{anchor(name)})"

    def fields(
        self, model: Model, page: str, subject: str, ancestors: tuple[type, ...]
    ) -> list[str]:
        """A table of the model's fields, but for those that its shared `ancestors` declare."""
        bases: list[Any] = [base for base in ancestors if _is_shared(base) and _declared(base)]
        own = set().union(*(_declared(base) for base in model.__mro__ if base not in bases))
        schemas = model.model_json_schema()["properties"]
        is_request = model.model_config.get("extra") == "forbid"
        rows = []
        for name, info in model.model_fields.items():
            if name not in own:
                continue
            wire, nested = info.alias or name, {m.__name__: m for m in _models_in(info.annotation)}
            links = {f"#/$defs/{key}": self.link(one, page) for key, one in nested.items()}
            kind, meaning = type_of(schemas[wire], links.__getitem__), prose(info.description or "")
            if is_request:
                default = "required" if info.is_required() else default_of(schemas[wire])
                rows.append([f"`{wire}`", kind, default, meaning])
            else:
                rows.append([f"`{wire}`" + "?" * (not info.is_required()), kind, meaning])
        names = ["Field", "Type", *["Default"] * is_request, "Meaning"]
        inherited = ", ".join(self.link(base, page) for base in bases)
        parts = [f"the fields of {inherited}"] * bool(bases) + ["these fields"] * bool(rows)
        opening = [f"{subject} has {' and '.join(parts)}."] if bases or subject != "It" else []
        return opening + [table(names, rows)] * bool(rows)

    def write_types(self) -> None:
        while self.unwritten:
            model = self.unwritten.pop(0)
            page = self.homes[model.__name__]
            heading = f"{'##' if page == 'shared' else '###'} {model.__name__}"
            about = [prose(model.__doc__)] if model.__doc__ else []
            self.blocks[page] += [
                heading,
                *about,
                *self.fields(model, page, "It", model.__mro__[1:]),
            ]

    def write_route(self, route: APIRoute, heading: str, call: str, page: str) -> None:
        blocks = self.blocks[page]
        blocks += [f"## {heading}", _first_paragraph(route.description)]
        blocks += [f"In Python, call {call}."] * bool(call)
        for parameter in inspect.signature(route.endpoint).parameters.values():
            for model in _models_in(parameter.annotation):
                subject = "The query" if route.dependant.query_params else "The request"
                blocks += self.fields(model, page, subject, model.__mro__)
        for model in set(_models_in(route.response_model)) - self.replies:
            self.replies.add(model)
            subject = "The reply" if model is route.response_model else "Each entry"
            blocks += self.fields(model, page, subject, model.__mro__)
        self.write_types()


def pages() -> dict[str, list[str]]:
    written = _Pages({topic.lower(): [f"# Endpoints: {topic}", _READING] for topic in _TOPICS})
    written.blocks["shared"] = ["# Fields that endpoints share", _READING]
    calls = {entry.result: f"`dl.{name}`" for name, entry in all_endpoints().items()}
    routes = [one for one in app.routes if isinstance(one, APIRoute) and one.include_in_schema]
    rows = []
    for route in sorted(routes, key=lambda one: (_TOPICS.index(str(one.tags[0])), one.path)):
        heading, page = f"{min(route.methods or ())} {route.path}", str(route.tags[0]).lower()
        call = calls.pop(route.response_model, "")
        written.write_route(route, heading, call, page)
        link = f"[{heading}]({page}.md#{anchor(heading)})"
        rows.append([link, call, _first_paragraph(route.description)])
    index = ["# Endpoints", table(["Route", "In Python", "What it does"], rows)]
    return written.blocks | {"README": index}
