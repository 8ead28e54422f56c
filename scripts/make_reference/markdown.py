"""Tables, and JSON Schema in words."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

Schema = dict[str, Any]

_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
# Larger bounds only keep the arithmetic finite.
_LARGEST_SHOWN = 1e12


def table(names: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(names), "|---" * len(names) + "|", *map(line, rows)])


def prose(text: str) -> str:
    """On one line, and with the star of f* kept from starting italics."""
    return " ".join(text.split()).replace("f*", r"f\*")


def codes(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def default_of(schema: Schema) -> str:
    default = schema.get("default")
    return "" if default in (None, "", [], {}) else f"`{json.dumps(default)}`".replace('"', "")


def type_of(schema: Schema, named: Callable[[str], str]) -> str:
    """`named` words a reference. Null is left out, since most fields may be null."""
    if "$ref" in schema:
        return named(schema["$ref"])
    if choices := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return codes(choices)
    kind = schema.get("type", "any")
    branches = schema.get("anyOf") or schema.get("oneOf")
    if isinstance(kind, list):
        branches = [schema | {"type": one} for one in kind]
    if branches:
        words = [type_of(one, named) for one in branches if one.get("type") != "null"]
        return " or ".join(dict.fromkeys(words))
    if kind == "array":
        items = schema.get("items") or next(iter(schema.get("prefixItems", ())), None)
        return f"[{type_of(items, named)}]" if items else "[…]"
    if kind == "object" and "properties" in schema:
        fields = (f"{name}: {type_of(one, named)}" for name, one in schema["properties"].items())
        return "{" + "; ".join(fields) + "}"
    bounds = [
        f"{sign} {schema[key]:,.10g}"
        for key, sign in _BOUNDS.items()
        if key in schema and abs(schema[key]) < _LARGEST_SHOWN
    ]
    return f"{kind} ({', '.join(bounds)})" if bounds else str(kind)
