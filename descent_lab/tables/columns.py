"""Turns a column's cells into numbers or categories."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import cast

import numpy as np
from numpy.typing import NDArray

from descent_lab.tables.grid import Cell, counted, listed, quoted
from descent_lab.tables.numerals import (
    AMBIGUOUS,
    Mark,
    Numerals,
    is_missing,
    stands_for_no_number,
    value_of,
)

Values = NDArray[np.float64] | list[str | None]

# Up to this share of a column of numbers may be words, taken as slips.
_SLIPS = 0.1
_CURRENCIES = set("$€£¥₹")
_PLAIN_GAPS = {"": "nan", "NA": "nan", "?": "nan"}
_PLAIN_CHARACTERS = re.compile(r"[-+.,0-9eE\nna]*")
_SHOWS_ITS_MARK = re.compile(rf"^(?!{AMBIGUOUS.pattern}$).*[.,]", re.MULTILINE)
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\u200b\ufeff]")


@dataclass
class Doubt:
    """Numbers like 1,234, which wait for a decision on the decimal mark."""

    row: int
    text: str
    with_comma: NDArray[np.float64]


@dataclass
class Column:
    name: str
    # Numbers, with NaN where empty, or categories. Numbers in doubt are read with a decimal point.
    values: Values
    marks: set[Mark] = field(default_factory=set)
    doubt: Doubt | None = None


def as_text(cell: Cell) -> str:
    if not isinstance(cell, str):
        return f"{cell:.15g}"
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())


def _read_plain(name: str, cells: Sequence[Cell], rows: list[int]) -> Column | None:
    """The usual column, of bare numbers with one kind of mark, read in bulk. None for any other."""
    kinds = set(map(type, cells))
    if kinds == {float}:
        return Column(name, np.array(cells))
    if kinds != {str}:
        return None
    texts = cast(Sequence[str], cells)
    text = "\n".join(map(_PLAIN_GAPS.get, texts, texts))
    if ("." in text and "," in text) or not _PLAIN_CHARACTERS.fullmatch(text):
        return None
    try:
        values = np.array(text.replace(",", ".").split("\n"), np.float64)
    except ValueError:
        return None
    if len(values) != len(cells) or np.isinf(values).any() or np.isnan(values).all():
        return None
    sign = "." if "." in text else ","
    if sign not in text:
        return Column(name, values)
    if _SHOWS_ITS_MARK.search(text):
        return Column(name, values, {"point" if sign == "." else "comma"})
    first = next(index for index, cell in enumerate(texts) if sign in cell)
    grouped = np.array(text.replace(sign, "").split("\n"), np.float64)
    with_point, with_comma = (values, grouped) if sign == "." else (grouped, values)
    return Column(name, with_point, doubt=Doubt(rows[first], texts[first], with_comma))


def read_column(name: str, cells: Sequence[Cell], rows: list[int], notes: list[str]) -> Column:
    """`rows` holds each cell's row number, for the notes."""
    return _read_plain(name, cells, rows) or _ColumnReader(name, cells, rows, notes).read()


class _ColumnReader:
    def __init__(self, name: str, cells: Sequence[Cell], rows: list[int], notes: list[str]) -> None:
        self.name, self.cells, self.rows, self.notes = name, cells, rows, notes
        self.counts = Counter(cells)

    def _note(self, sentence: str) -> None:
        self.notes.append(f"Column {quoted(self.name)}: {sentence}")

    def _places(self, wanted: set[Cell]) -> str:
        found = [index for index, cell in enumerate(self.cells) if cell in wanted]
        return listed([f"{quoted(self.cells[i])} in row {self.rows[i]}" for i in found])

    def _settle_units(self, numerals: Numerals) -> None:
        """A unit may be dropped when it is every number's. 5k among plain numbers is not 5."""
        tally: Counter[str] = Counter()
        for cell in [*numerals.values, *numerals.ambiguous]:
            tally[numerals.units.get(cell, "")] += self.counts[cell]
        if not tally.keys() - {""} <= _CURRENCIES or len(tally.keys() - {""}) > 1:
            usual = tally.most_common(1)[0][0]
            numbers = [*numerals.values, *numerals.ambiguous]
            numerals.disown([cell for cell in numbers if numerals.units.get(cell, "") != usual])

    def read(self) -> Column:
        numerals = Numerals.of(self.counts)
        if numerals.units:
            self._settle_units(numerals)
        words = {cell for cell in numerals.words if not stands_for_no_number(cell)}
        word_count = sum(self.counts[cell] for cell in words)
        number_count = len(self.cells) - sum(self.counts[cell] for cell in numerals.words)
        one_slip = word_count == 1 and number_count >= 4
        if number_count and (word_count <= _SLIPS * number_count or one_slip):
            return self._as_numbers(numerals)
        if number_count > word_count:
            self._note(f"read as categories, as some cells are no numbers: {self._places(words)}.")
        return self._as_categories()

    def _as_numbers(self, numerals: Numerals) -> Column:
        if odd := {cell for cell in numerals.words if not is_missing(cell)}:
            count = counted(sum(self.counts[cell] for cell in odd), "cell")
            self._note(f"{count} without a number left empty: {self._places(odd)}.")
        if numerals.units:
            self._note(f"the unit {quoted(next(iter(numerals.units.values())))} was dropped.")

        def with_mark(mark: Mark) -> NDArray[np.float64]:
            values = dict.fromkeys(numerals.words, math.nan) | numerals.values
            values.update({cell: value_of(text, mark) for cell, text in numerals.ambiguous.items()})
            return np.fromiter(map(values.__getitem__, self.cells), np.float64, len(self.cells))

        column = Column(self.name, with_mark("point"), numerals.marks)
        if numerals.ambiguous:
            # A comma is the more doubtful of the two, so it is the one to ask about.
            cell = max(numerals.ambiguous, key=lambda cell: "," in numerals.ambiguous[cell])
            row = self.rows[self.cells.index(cell)]
            column.doubt = Doubt(row, numerals.ambiguous[cell], with_mark("comma"))
        return column

    def _as_categories(self) -> Column:
        labels: dict[Cell, str | None] = {}
        usual: dict[str, str] = {}
        respelt = set()
        for cell, _ in self.counts.most_common():
            text = as_text(cell)
            key = unicodedata.normalize("NFKC", text).casefold().removesuffix(".")
            # In a short code, such as the genotypes AA and Aa, case may be the whole meaning.
            label = usual.setdefault(key, text) if len(key) > 2 or key == "no" else text
            labels[cell] = None if is_missing(text) else label
            if labels[cell] not in (None, text):
                respelt.add(cell)
        if respelt:
            self._note(f"taken as their more usual spelling: {self._places(respelt)}.")
        return Column(self.name, [labels[cell] for cell in self.cells])
