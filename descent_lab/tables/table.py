"""From a file's bytes to its table."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from descent_lab import limits, work
from descent_lab.errors import InvalidInput
from descent_lab.tables.columns import Column, as_text, read_column
from descent_lab.tables.delimited import Encoding, Separator, read_delimited
from descent_lab.tables.grid import counted, is_blank, listed, quoted, too_many_rows
from descent_lab.tables.layout import Layout, find_table
from descent_lab.tables.numerals import Mark, value_of
from descent_lab.tables.workbook import is_workbook, read_workbook

_INDEX_NAME = re.compile(
    r"(?i:|#|id|idx|index|n[or°]\.?|row ?(names?)?|unnamed: 0|.*[ _]id)|.*[a-z]I[dD]"
)


@dataclass(frozen=True)
class Choices:
    """The user's word on what a file may leave open. None lets the reader decide."""

    decimal: Mark | None = None
    separator: Separator | None = None
    header: int | None = None
    sheet: str | None = None
    encoding: Encoding | None = None


def _decimal_mark(column: Column, in_file: set[Mark], separator: Separator | None) -> Mark | None:
    """How to read a column's 1,234 or 1.234: as its other numbers show, else as the file's do."""
    for marks in (column.marks, in_file):
        if len(marks) == 1:
            return next(iter(marks))
        if marks and marks is column.marks:
            return None
    # Semicolons come from the countries where a point separates thousands.
    has_point = column.doubt and "." in column.doubt.text
    return "point" if has_point and separator != "semicolon" else None


def _settle_doubts(
    columns: list[Column], chosen: Mark | None, separator: Separator | None, notes: list[str]
) -> None:
    in_file = {mark for column in columns for mark in column.marks}
    for column in columns:
        if not (doubt := column.doubt):
            continue
        place = f"{doubt.text} in row {doubt.row} of column {quoted(column.name)}"
        mark = chosen or _decimal_mark(column, in_file, separator)
        if mark is None:
            raise InvalidInput(
                f"Is {place} the number {value_of(doubt.text, 'point'):g} or "
                f"{value_of(doubt.text, 'comma'):g}? Set decimal to point for the first, "
                "or to comma for the second.",
                "decimal",
            )
        if mark == "comma":
            column.values = doubt.with_comma
        if not chosen and ("," in doubt.text) == (mark == "point"):
            notes.append(
                f"Read {place} as {value_of(doubt.text, mark):g}, "
                f"because other numbers have a decimal {mark}."
            )
    if "comma" in in_file:
        notes.append("Read commas in numbers as decimal marks.")


def _is_index(column: Column, title: str | None, first: bool) -> bool:
    """Whether a column only tells the rows apart. `title` is None in a file without a header."""
    values = column.values
    if title is not None:
        named_so = _INDEX_NAME.fullmatch(title[-100:]) and (bool(title) or first)
        whole = isinstance(values, list) or bool(np.all(values == np.round(values)))
        return bool(named_so) and whole and len(set(values)) == len(values)
    if isinstance(values, list) or not first or len(values) < 10:
        return False
    return values[0] in (0, 1) and bool(np.all(np.diff(values) == 1))


def _read_columns(layout: Layout, notes: list[str]) -> list[tuple[Column, str | None]]:
    """Each column, with the title that the header gives it."""
    rows = [row.number for row in layout.body]
    columns: list[tuple[Column, str | None]] = []
    for index in range(layout.width):
        work.checkpoint()
        cells = [row.cells[index] for row in layout.body]
        title = as_text(layout.header.cells[index]) if layout.header else None
        if not title and all(map(is_blank, cells)):
            continue
        name = title or f"column {len(columns) + 1}"
        while any(name == other.name for other, _ in columns):
            name = f"{name} ({len(columns) + 1})"
        columns.append((read_column(name, cells, rows, notes), title))
    return columns


def _note_gaps(layout: Layout, columns: list[Column], notes: list[str]) -> None:
    body = layout.body
    if empty_rows := body[-1].number - body[0].number + 1 - len(body):
        notes.append(f"Skipped {counted(empty_rows, 'line')} with no data inside the table.")
    gaps = {
        quoted(column.name): np.array([value is None for value in column.values])
        if isinstance(column.values, list)
        else np.isnan(column.values)
        for column in columns
    }
    if names := [f"{name} ({gap.sum():,})" for name, gap in gaps.items() if gap.any()]:
        count = int(np.any(list(gaps.values()), axis=0).sum())
        notes.append(f"Empty or NA cells in {counted(count, 'row')}: {listed(names, 8)}.")


def read_table(data: bytes, choices: Choices) -> dict[str, Any]:
    """The reply of POST /dataset."""
    notes: list[str] = []
    work.claim(1e7 + 300 * len(data), "the size of the file")
    separator: Separator | None = None
    if is_workbook(data):
        rows = read_workbook(data, choices.sheet, notes)
    else:
        rows, separator = read_delimited(data, choices.separator, choices.encoding, notes)
    if not rows:
        raise InvalidInput("The file is empty.")
    layout = find_table(rows, choices.header, separator == "space", notes)
    if not layout.body:
        raise InvalidInput("The file has names for its columns, but no rows of data below them.")
    if len(layout.body) > limits.ROWS:
        raise too_many_rows()

    titled = _read_columns(layout, notes)
    columns = [column for column, _ in titled]
    _settle_doubts(columns, choices.decimal, separator, notes)
    _note_gaps(layout, columns, notes)
    described = [
        {
            "name": column.name,
            "kind": "category" if isinstance(column.values, list) else "number",
            "index": len(columns) > 2 - bool(layout.header) and _is_index(column, title, not place),
            "values": column.values,
        }
        for place, (column, title) in enumerate(titled)
    ]
    notes += [
        f"Column {quoted(column.name)} only tells the rows apart, so it makes a poor feature."
        for column, description in zip(columns, described, strict=True)
        if description["index"]
    ]
    return {"rows": len(layout.body), "columns": described, "notes": notes}
