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
        default=None, description="The file's name. It does not change the reading."
    )
    decimal: Mark | None = Field(
        default=None, description="The decimal mark in a number like 1,234."
    )
    separator: Separator | None = Field(
        default=None, description="What stands between cells. `none` reads one column."
    )
    header: int | None = Field(
        default=None, ge=0, description="The row of names, counted from 1, or 0 for none."
    )
    sheet: str | None = Field(
        default=None,
        max_length=100,
        description="The name of a workbook's sheet. By default it is the largest visible one.",
    )
    encoding: Encoding | None = Field(
        default=None, description="Give it when the letters look wrong."
    )
    skip: RowNumbers = Field(default="", description="Rows to leave out, such as 2-3,40.")
    keep: RowNumbers = Field(default="", description="Rows that are data, whatever they look like.")


class DatasetRequest(DatasetQuery):
    file: StrictBytes | Path | str = Field(
        kw_only=False, description="The file's bytes, or its path."
    )


class NumberColumn(Record):
    name: str = Field(description="The column's heading.")
    kind: Literal["number"] = Field(description="Marks a column of numbers.")
    index: bool = Field(description="Whether it looks like a row number or an ID.")
    values: Vector = Field(description="One for each row, with null for an empty cell.")


class CategoryColumn(Record):
    name: str = Field(description="The column's heading.")
    kind: Literal["category"] = Field(description="Marks a column of text.")
    index: bool = Field(description="Whether it looks like an ID.")
    values: list[str | None] = Field(description="One for each row, with null for an empty cell.")


class DatasetResult(Record):
    rows: int = Field(description="The number of rows.")
    columns: list[Annotated[NumberColumn | CategoryColumn, Field(discriminator="kind")]] = Field(
        description="The table itself."
    )
    notes: list[str] = Field(
        description="What was left out or decided, with row numbers as an editor shows them."
    )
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
