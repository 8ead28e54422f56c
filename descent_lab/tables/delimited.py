"""Rows from a text file: its encoding, its separator and its quotes."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Literal, cast

import chardet

from descent_lab.errors import InvalidInput
from descent_lab.tables.grid import MOST_ROWS, Cell, Row, collect, too_many_rows
from descent_lab.tables.numerals import is_number, stands_for_no_number

if TYPE_CHECKING:
    from _csv import Reader

Separator = Literal["tab", "semicolon", "pipe", "comma", "space", "none"]
Encoding = Literal[
    "utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1250", "cp1251", "cp932", "gb18030",
    "cp949", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "big5", "mac-roman",
]  # fmt: skip

# A table holds too few words to tell more encodings than these apart.
_USUAL_ENCODINGS = [
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be",
    "cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949",
]  # fmt: skip
# The less likely a character is to turn up inside a cell, the earlier it stands.
_CHARACTERS: dict[Separator, str] = {
    "tab": "\t",
    "semicolon": ";",
    "pipe": "|",
    "comma": ",",
    "space": " ",
    "none": "\0",
}
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 10_000
# In a line with spaces, a comma between digits may be a decimal mark.
_SEPARATED = re.compile(r"[\t;|]|\D,|,\D|^[^ ,]*,[^ ]*$")
_FOREIGN_WORD = re.compile(rb"[A-z]{0,20}[\x80-\xff][A-\xff]*")
_NOT_A_TABLE = re.compile(
    r'%PDF|<(!doctype|\?xml|html|table)|\[?\s*\{\s*"|\[\s*\[|.*[\x01-\x08\x0e-\x1a]',
    re.DOTALL | re.IGNORECASE,
)
# Excel's "sep=;", and the fence and the rule of a Markdown table.
_DECORATION = re.compile(r'("?sep=.{1,2}|```\w*|\|? ?:?---+:? ?\|[-:| ]*)\s*')


def _decode(data: bytes, encoding: str | None, notes: list[str]) -> str:
    if encoding is None:
        # Only the words say anything about the encoding; the digits would drown them.
        lines = islice((line for line in io.BytesIO(data) if not line.isascii()), 2000)
        words = b" ".join(dict.fromkeys(_FOREIGN_WORD.findall(b"".join(lines))))
        encoding = chardet.detect(words or data, include_encodings=_USUAL_ENCODINGS)["encoding"]
        if words and encoding and not encoding.lower().startswith("utf"):
            notes.append(
                f"Read the text as {encoding}. If letters look wrong, save the file as UTF-8."
            )
    text = data.decode(encoding or "utf-8", "replace").replace("\0", "").strip("\ufeff\x1a")
    if _NOT_A_TABLE.match(text[:100].lstrip()):
        raise InvalidInput("This file is not a table. Save it as CSV, TSV or xlsx.")
    return text


def _lines(text: str) -> list[str]:
    # A spreadsheet may write a million rows of bare separators below the data.
    last = len(text.rstrip(",; \t\r\n"))
    text = text[:last] + re.split("[\r\n]", text[last:], maxsplit=1)[0]
    lines = list(islice(io.StringIO(text, newline=None), 2 * MOST_ROWS + 1))
    if len(lines) > 2 * MOST_ROWS:
        raise too_many_rows()
    return ["\n" if _DECORATION.fullmatch(line) else line for line in lines]


def _reader(lines: list[str], separator: Separator, strict: bool = False) -> "Reader":
    if separator == "space":
        lines = [line.replace("\t", " ").replace("\xa0", " ").strip() + "\n" for line in lines]
    return csv.reader(lines, delimiter=_CHARACTERS[separator], skipinitialspace=True, strict=strict)


def _merit(lines: list[str], separator: Separator) -> tuple[bool, bool, bool, bool]:
    """How well a separator explains a sample, as a tuple that sorts the best last."""
    rows = [row for line in lines for row in _reader([line], separator)]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    splits = 2 * sum(len(row) > 1 for row in rows) >= len(rows)
    cells = [cell for row in rows[len(rows) // 2 :][:20] for cell in row[:20]]
    has_numbers = any(map(is_number, cells))
    regular = count == len(rows) and width > 1
    if separator == "space":
        # Spaces also stand inside cells, and after other separators.
        splits = (
            splits and has_numbers and not any(cell.endswith((",", ";", "|")) for cell in cells)
        )
        splits = splits and 4 * count >= 3 * (len(rows) - 1)
    only_numbers = all(is_number(cell) or stands_for_no_number(cell) for cell in cells)
    # "1,5 2,5" splits regularly at its commas too, but not into numbers.
    return splits, has_numbers, regular, only_numbers or separator not in ("comma", "space")


def _choose_separator(lines: list[str]) -> Separator:
    filled = (line[:_SAMPLE_CHARACTERS] for line in lines if line.strip())
    sample = list(islice(filled, _SAMPLE_LINES))
    marked = [line for line in sample if _SEPARATED.search(line.strip())]
    # Titles and footnotes hold no separator, and so say nothing about it.
    telling = marked if 2 * len(marked) >= len(sample) else sample
    if not telling:
        return "none"
    merits = {name: _merit(telling, name) for name in _CHARACTERS if name != "none"}
    best = max(merits, key=merits.__getitem__)
    if not merits[best][0]:
        return "none"
    if best == "comma" and _may_be_one_column(sample):
        number = next(line.strip() for line in reversed(sample) if "," in line)
        raise InvalidInput(
            f"Is {number} one number with a decimal comma, or two numbers? "
            "Set separator to none for one column, or to comma for two.",
            "separator",
        )
    return best


def _may_be_one_column(lines: list[str]) -> bool:
    return not all("," in line for line in lines) and all(map(is_number, lines[1:]))


def _join_phrases(rows: list[Row], lines: list[str]) -> None:
    """In aligned columns a single space may stand inside a cell, as in "sepal length"."""
    width = min((len(row.cells) for row in rows[len(rows) // 2 :]), default=0)
    for row in rows:
        if len(row.cells) > width:
            phrases = re.split(r"\s{2,}|\t", lines[row.number - 1].strip())
            if len(phrases) == width > 1 and '"' not in lines[row.number - 1]:
                row.cells[:] = phrases


def _records(lines: list[str], separator: Separator) -> Iterator[tuple[int, list[Cell]]]:
    reader, start = _reader(lines, separator), 0
    try:
        for cells in reader:
            if reader.line_num > start + 1:
                # A stray quote would swallow the rows below it, and only strict reading tells.
                next(_reader(lines[start : reader.line_num], separator, strict=True))
            yield start + 1, cast(list[Cell], cells)
            start = reader.line_num
    except csv.Error:
        raise InvalidInput(
            f'Row {start + 1} has a quote (") that is never closed, or a cell far too long.'
        ) from None


def read_delimited(
    data: bytes, separator: Separator | None, encoding: Encoding | None, notes: list[str]
) -> tuple[list[Row], Separator]:
    lines = _lines(_decode(data, encoding, notes))
    separator = separator or _choose_separator(lines)
    rows = collect(_records(lines, separator))
    if separator == "space":
        _join_phrases(rows, lines)
    return rows, separator
