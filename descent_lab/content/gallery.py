"""The gallery of functions, read from gallery.toml."""

import tomllib
from importlib.resources import files

from pydantic import BaseModel, ConfigDict


class Entry(BaseModel):
    """A function with the window, starts and settings that show its `point`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    title: str
    formula: str
    domain: list[tuple[float, float]]
    starts: list[list[float]]
    learning_rate: float
    optimizer: str
    steps: int
    point: str


_TABLES = tomllib.loads((files("descent_lab.content") / "gallery.toml").read_text("utf-8"))
GALLERY = {name: Entry(name=name, **fields) for name, fields in _TABLES.items()}
