"""The gallery of functions, read from gallery.toml."""

import tomllib
from importlib.resources import files

from pydantic import BaseModel, ConfigDict, Field


class Entry(BaseModel):
    """A function with the window, starts and settings that show its `point`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(description="Its name in requests.")
    title: str = Field(description="Its name in the page.")
    formula: str = Field(description="The function.")
    domain: list[tuple[float, float]] = Field(description="Its window.")
    starts: list[list[float]] = Field(description="Where its balls start.")
    learning_rate: float = Field(description="The page's rate for it.")
    optimizer: str = Field(description="The page's optimizer for it.")
    steps: int = Field(description="The page's number of steps for it.")
    point: str = Field(description="What the example shows.")


_TABLES = tomllib.loads((files("descent_lab.content") / "gallery.toml").read_text("utf-8"))
GALLERY = {name: Entry(name=name, **fields) for name, fields in _TABLES.items()}
