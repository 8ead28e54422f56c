"""What most requests share: the function that they are about."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Discriminator, Field, Tag

from app.api.model_spec import ModelSpec
from app.api.strict import NamedNumbers, Strict
from descent_lab.content.gallery import GALLERY, Entry
from descent_lab.errors import InvalidInput
from descent_lab.formula.formula import formula_from
from descent_lab.objective import Array, Objective

# Squares and widths of a window must stay finite.
LARGEST_EDGE = 1e150


@dataclass(frozen=True)
class Subject:
    """The function that a request is about."""

    objective: Objective
    entry: Entry | None

    def points(self, raw: list[list[float]], field: str) -> Array:
        for point in raw:
            self.check_length(point, field, "number")
        return np.array(raw, dtype=float).reshape(len(raw), self.objective.dimension)

    def point(self, raw: list[float], field: str) -> Array:
        point: Array = self.points([raw], field)[0]
        return point

    def window(self, raw: list[tuple[float, float]] | None) -> Array | None:
        """The request's window, else the gallery's."""
        if raw is None:
            return np.array(self.entry.domain, dtype=float) if self.entry else None
        self.check_length(raw, "domain", "[low, high] pair")
        for name, (low, high) in zip(self.objective.variables, raw, strict=True):
            if not low < high:
                message = f"The window for {name} is [{low:g}, {high:g}]: low must be below high."
                raise InvalidInput(message, "domain")
            if max(-low, high) > LARGEST_EDGE:
                raise InvalidInput(
                    f"Keep the window for {name} within ±{LARGEST_EDGE:g}.", "domain"
                )
        return np.array(raw, dtype=float)

    def check_length(self, raw: list[Any], field: str, item: str) -> None:
        names = self.objective.variables
        if len(raw) != len(names):
            listed = ", ".join(names if len(names) <= 8 else [*names[:7], "…"])
            raise InvalidInput(
                f"`{field}` needs one {item} for each variable ({listed}): "
                f"{len(names)}, not {len(raw)}.",
                field,
            )

    def reply(self, **fields: Any) -> dict[str, Any]:
        return self.objective.describe() | fields


class FunctionRequest(Strict):
    function: Annotated[
        Annotated[str, Tag("formula")] | Annotated[ModelSpec, Tag("model")],
        Discriminator(lambda value: "model" if isinstance(value, dict | ModelSpec) else "formula"),
        Field(description="A formula, a gallery name or a model on data."),
    ]
    parameters: NamedNumbers | None = Field(
        None, description="Values for the formula's parameters."
    )

    def subject(self) -> Subject:
        if not isinstance(self.function, str):
            if self.parameters:
                raise InvalidInput("A model on data has no parameters to set.", "parameters")
            return Subject(self.function.objective(), None)
        entry = GALLERY.get(self.function.strip().lower())
        return Subject(
            formula_from(entry.formula if entry else self.function, self.parameters), entry
        )
