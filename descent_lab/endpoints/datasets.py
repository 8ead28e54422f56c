"""The built-in data."""

from typing import Any

from pydantic import Field

from descent_lab import limits, work
from descent_lab.endpoints.dataset import DatasetResult
from descent_lab.errors import InvalidInput
from descent_lab.models.datasets import DATASETS, load
from descent_lab.schema.data_fields import Seed
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.records import Record
from descent_lab.schema.replies import Reply
from descent_lab.schema.strict import Strict

NO_SUCH_SET = f"The built-in sets are: {', '.join(DATASETS)}."


class DrawQuery(Strict):
    n: int | None = Field(
        default=None, ge=1, le=limits.ROWS, description="The rows of a synthetic set."
    )
    seed: Seed = 0


class DrawRequest(DrawQuery):
    name: str = Field(kw_only=False)


class SetSummary(Record):
    name: str
    synthetic: bool
    title: str
    description: str
    rows: int
    model: str
    features: list[str]
    label: str
    credit: str | None
    settings: dict[str, Any] = Field(description="The model's settings that suit this set.")


class DrawResult(SetSummary, DatasetResult):
    seed: int | None


@endpoint(DrawRequest, DrawResult, "Data")
def datasets(request: DrawRequest) -> Reply:
    """One built-in set, with `columns` as `POST /dataset` gives them."""
    name, known = request.name, DATASETS.get(request.name)
    if known is None:
        raise InvalidInput(NO_SUCH_SET, "name")
    if known.draw is None and request.n not in (None, known.rows):
        raise InvalidInput(f"`{name}` is real data, and always has {known.rows} rows.", "n")
    work.claim(600 * (request.n or known.rows), "`n`")
    return load(name, request.n, request.seed)
