"""Numbers as people write them: 1,234.5 and 1.234,5, −3, (3), 45 %."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from descent_lab.tables.grid import Cell

Mark = Literal["point", "comma"]

# Missing in any column.
_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", "\\n"}
# Missing among numbers, but a fair label among words.
_NO_NUMBER = re.compile(
    r"[-–—.]{1,3}|none|nil|missing|n\.[ad]\.?|[+-]?(inf|infinity|∞)|#[\w/]+[!?]", re.IGNORECASE
)

_EXPONENT = r"(?:[eE][+-]?\d+)?"
_WHOLE = re.compile(rf"[+-]?\d+{_EXPONENT}", re.ASCII)
# 1,234 and 1.234: a decimal mark or a thousands separator.
AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)


def _written_with(mark: str, separator: str) -> re.Pattern[str]:
    # Groups of two are the Indian way: 12,34,567.
    grouped = rf"[1-9]\d{{0,2}}(?:{separator}\d{{2,3}})*{separator}\d{{3}}"
    return re.compile(
        rf"[+-]?(?:\d+{mark}\d*|{mark}\d+|{grouped}(?:{mark}\d*)?){_EXPONENT}", re.ASCII
    )


_WRITTEN: dict[Mark, re.Pattern[str]] = {
    "point": _written_with(r"\.", ","),
    "comma": _written_with(",", r"\."),
}
_GROUP_GAP = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[ '’]\d{3})+(?!\d)")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_WITH_UNIT = re.compile(r"(-?)([$€£¥₹]?) ?([+-]?[\d.,]+) ?([$€£¥₹%]|°?[^\W\d_]{0,6})")
# Not NFKC, which would turn 10² into 102.
_TO_ASCII = str.maketrans(
    "−–‒‐\xa0\u2009\u202f０１２３４５６７８９．，＋－％", "----   0123456789.,+-%"
)
_LONGEST = 100
# Quick to rule out the words, names and dates that make up most other cells.
_MAY_BE_NUMBER = re.compile(r"\W{0,4}\d(?!\d*[-/:]\d)")


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.strip().lower() in _MISSING


def stands_for_no_number(cell: Cell) -> bool:
    return is_missing(cell) or bool(_NO_NUMBER.fullmatch(str(cell).strip()))


def value_of(text: str, mark: Mark) -> float:
    return float(
        text.replace(",", "") if mark == "point" else text.replace(".", "").replace(",", ".")
    )


def _tidy(text: str) -> tuple[str, str]:
    """A number's digits, sign and marks in ASCII, and its unit."""
    if len(text) > _LONGEST:
        return "", ""
    text = _GROUP_GAP.sub(lambda gap: re.sub(r"\D", "", gap[0]), text.translate(_TO_ASCII).strip())
    if negative := _NEGATIVE.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    if parts := _WITH_UNIT.fullmatch(text):
        return parts[1] + parts[3], parts[2] + parts[4]
    return text, ""


def _is_numeral(text: str) -> bool:
    return any(form.fullmatch(text) for form in (_WHOLE, *_WRITTEN.values()))


def is_number(cell: Cell) -> bool:
    return not isinstance(cell, str) or _is_numeral(_tidy(cell)[0])


@dataclass
class Numerals:
    """What the distinct cells of a column say as numbers."""

    values: dict[Cell, float] = field(default_factory=dict)
    # The decimal marks that `values` show beyond doubt.
    marks: set[Mark] = field(default_factory=set)
    # Cells like 1,234, tidied, whose value depends on the mark.
    ambiguous: dict[Cell, str] = field(default_factory=dict)
    units: dict[Cell, str] = field(default_factory=dict)
    words: set[Cell] = field(default_factory=set)

    def _sort(self, texts: dict[Cell, str]) -> dict[Cell, str]:
        """File the numbers among `texts`, and return the rest."""
        rest = {}
        point, comma = _WRITTEN["point"].fullmatch, _WRITTEN["comma"].fullmatch
        for cell, text in texts.items():
            if _WHOLE.fullmatch(text):
                self.values[cell] = float(text)
            elif AMBIGUOUS.fullmatch(text):
                self.ambiguous[cell] = text
            elif (has_point := point(text)) or comma(text):
                mark: Mark = "point" if has_point else "comma"
                self.values[cell] = value_of(text, mark)
                self.marks.add(mark)
            else:
                rest[cell] = text
        return rest

    @classmethod
    def of(cls, cells: Collection[Cell]) -> "Numerals":
        found = cls({cell: cell for cell in cells if not isinstance(cell, str)})
        odd = found._sort({cell: cell.strip() for cell in cells if isinstance(cell, str)})
        tidied = {cell: _tidy(text) for cell, text in odd.items() if _MAY_BE_NUMBER.match(text)}
        found._sort({cell: text for cell, (text, _) in tidied.items()})
        for cell in odd:
            if cell not in found.values and cell not in found.ambiguous:
                found.words.add(cell)
            elif unit := tidied[cell][1]:
                found.units[cell] = unit
        found.disown([cell for cell, value in found.values.items() if math.isinf(value)])
        return found

    def disown(self, cells: Collection[Cell]) -> None:
        """Take these cells as words after all."""
        for cell in cells:
            for found in (self.values, self.ambiguous, self.units):
                found.pop(cell, None)
        self.words.update(cells)
