"""The scene: everything that a user of the page chose. schema.json declares it, for both sides."""

import json
from importlib.resources import files
from typing import Any

SCHEMA: dict[str, Any] = json.loads(files(__name__).joinpath("schema.json").read_bytes())
FIELDS: dict[str, dict[str, Any]] = SCHEMA["properties"]


def fields_with(role: str) -> list[str]:
    return [name for name, field in FIELDS.items() if role in field.get("roles", ())]
