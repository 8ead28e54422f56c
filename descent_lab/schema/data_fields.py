"""Fields that the requests about data share."""

from typing import Annotated

import numpy as np
from pydantic import Field

from descent_lab.errors import InvalidInput
from descent_lab.models.examples import LARGEST
from descent_lab.objective import Array

Seed = Annotated[int, Field(ge=0, lt=2**63)]


def checked_window(
    raw: list[tuple[float, float]] | None, names: list[str], field: str
) -> Array | None:
    if raw is None:
        return None
    if len(raw) != len(names) or not all(-LARGEST <= low < high <= LARGEST for low, high in raw):
        raise InvalidInput(
            f"`{field}` needs a [low, high] for {' and '.join(names)}, with low below high and "
            f"both within ±{LARGEST:g}.",
            field,
        )
    return np.array(raw)
