"""A table read from a file."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StrictBytes

from descent_lab import limits
from descent_lab.errors import InvalidInput
from descent_lab.models.preparation import TableColumn, suggest_features, suggest_label
from descent_lab.schema.endpoint import endpoint
from descent_lab.schema.records import Record, Vector
from descent_lab.schema.replies import Reply
from descent_lab.schema.strict import Strict
from descent_lab.tables.choices import Choices, Encoding, Mark, Separator
from descent_lab.tables.table import read_table

_ROWS = re.compile(" *[0-9]{1,7}( *- *[0-9]{1,7})? *")
TOO_LARGE = f"The file is over {limits.FILE_BYTES // 1_000_000} MB. Upload a sample of it."


def _row_numbers(given: Any) -> str:
    text = ",".join(map(str, given)) if isinstance(given, list) else str(given)
    if len(text) > 10_000 or (text and not all(map(_ROWS.fullmatch, text.split(",")))):
        raise ValueError("Give row numbers or ranges, such as 2-3,40.")
    return text.replace(" ", "")


RowNumbers = Annotated[str, BeforeValidator(_row_numbers)]


class DatasetQuery(Strict):
    name: str | None = Field(
        default=None, description="The file's name. Its content decides its format."
    )
    decimal: Mark | None = Field(
        default=None, description="The decimal mark in a number like 1,234."
    )
    separator: Separator | None = Field(default=None, description="What stands between cells.")
    header: int | None = Field(
        default=None, ge=0, description="The row of names, from 1; 0 for none."
    )
    sheet: str | None = Field(default=None, max_length=100, description="By default the largest.")
    encoding: Encoding | None = None
    skip: RowNumbers = Field(default="", description="Rows to leave out, such as 2-3,40.")
    keep: RowNumbers = Field(default="", description="Rows that are data, whatever they look like.")


class DatasetRequest(DatasetQuery):
    file: StrictBytes | Path | str = Field(kw_only=False, description="Its bytes, or its path.")


class NumberColumn(Record):
    name: str
    kind: Literal["number"]
    index: bool = Field(description="True when the column only tells the rows apart.")
    values: Vector


class CategoryColumn(Record):
    name: str
    kind: Literal["category"]
    index: bool
    values: list[str | None]


class DatasetResult(Record):
    rows: int
    columns: list[Annotated[NumberColumn | CategoryColumn, Field(discriminator="kind")]]
    notes: list[str]
    label: str = Field(description="The column that is suggested as the label.")
    features: list[str] = Field(description="The columns that are suggested as features.")


@endpoint(DatasetRequest, DatasetResult, "Data")
def dataset(request: DatasetRequest) -> Reply:
    """Read a CSV, TSV or workbook into columns of numbers or categories. Nothing is kept."""
    data = request.file
    if not isinstance(data, bytes):
        with Path(data).open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise InvalidInput(TOO_LARGE, "file")
    table = read_table(data, Choices(**request.model_dump(exclude={"name", "file"})))
    columns = [TableColumn(**column) for column in table["columns"]]
    label = suggest_label(columns)
    return table | {"label": label, "features": suggest_features(columns, label)}
