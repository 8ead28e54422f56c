"""Reads an uploaded table."""

from typing import Annotated, Literal

from fastapi import HTTPException, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.strict import Strict
from descent_lab import limits
from descent_lab.errors import InvalidInput
from descent_lab.tables.delimited import Encoding, Separator
from descent_lab.tables.numerals import Mark
from descent_lab.tables.table import Choices, read_table

router = new_router("Data")


class DatasetQuery(Strict):
    name: str | None = Field(None, description="The file's name. Its content decides its format.")
    decimal: Mark | None = Field(None, description="The decimal mark in a number like 1,234.")
    separator: Separator | None = Field(None, description="What stands between cells.")
    header: int | None = Field(None, ge=0, description="The row of names, from 1; 0 for none.")
    sheet: str | None = Field(None, max_length=100, description="By default the largest.")
    encoding: Encoding | None = None


class DatasetColumn(BaseModel):
    name: str
    kind: Literal["number", "category"]
    index: bool = Field(description="True when the column only tells the rows apart.")
    values: list[float | str | None]


class DatasetReply(BaseModel):
    rows: int
    columns: list[DatasetColumn]
    notes: list[str]


_BODY = {
    "required": True,
    "content": {
        "text/csv": {
            "schema": {"type": "string"},
            "example": "hours;passed\n0,5;no\n1,75;no\n3,25;yes\n",
        },
        "application/octet-stream": {"schema": {"type": "string", "format": "binary"}},
    },
}


async def _file_bytes(request: Request) -> bytes:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InvalidInput(
            "Send the file's bytes as the body, not as a form: curl --data-binary @marks.csv"
        )
    data = bytearray()
    try:
        async for chunk in request.stream():
            data += chunk
            if len(data) > limits.FILE_BYTES:
                megabytes = limits.FILE_BYTES // 1_000_000
                raise HTTPException(413, f"The file is over {megabytes} MB. Upload a sample of it.")
    except ClientDisconnect:
        raise InvalidInput("The upload broke off.") from None
    return bytes(data)


@router.post("/dataset", response_model=DatasetReply, openapi_extra={"requestBody": _BODY})
async def dataset(request: Request, query: Annotated[DatasetQuery, Query()]) -> Response:
    """Read a CSV, TSV or workbook into columns of numbers or categories. Nothing is kept."""
    data = await _file_bytes(request)
    choices = Choices(**query.model_dump(exclude={"name"}))
    return await answer(request, lambda: read_table(data, choices))
