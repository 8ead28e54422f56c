"""Finds the table among a file's rows: its header, and what stands above and below it."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from descent_lab import work
from descent_lab.errors import InvalidInput
from descent_lab.tables.grid import Cell, Row, counted, is_blank, listed, quoted
from descent_lab.tables.numerals import is_number, stands_for_no_number

_TOP_ROWS = 100
_SUMMARY = re.compile(
    r"(grand |sub)?totals?|sum|mean|average|median|"
    r"summe|gesamt|moyenne|totale|totaal|итого|合计|合計",
    re.IGNORECASE,
)


@dataclass
class Layout:
    header: Row | None
    body: list[Row]
    width: int


def _filled(row: Row) -> list[Cell]:
    return [cell for cell in row.cells if not is_blank(cell)]


def _extent(row: Row) -> int:
    """The number of cells up to the last that holds something."""
    return next(n for n in range(len(row.cells), 0, -1) if not is_blank(row.cells[n - 1]))


def _is_word(cell: Cell) -> bool:
    return not is_number(cell) and not stands_for_no_number(cell)


def _is_comment(row: Row) -> bool:
    first = str(row.cells[0]).lstrip()
    return first.startswith(("#", "//", "%", "@")) and not stands_for_no_number(first)


def _is_dated(row: Row) -> bool:
    """A title that happens to hold a separator usually ends in a date: "Marks, spring 2024"."""
    return bool(re.search(r"\b(19|20)\d\d\b", str(_filled(row)[-1])))


class _Shape:
    """What a typical row looks like, judged from rows that lie below any title."""

    def __init__(self, rows: list[Row]) -> None:
        top = rows[: 3 * _TOP_ROWS]
        sample = top[max(1, len(top) // 3) :] or top
        self.filled = median_high(len(_filled(row)) for row in sample)
        self.width = median_high(len(row.cells) for row in sample)
        self.sample = sample
        balance: Counter[int] = Counter()
        for row in sample[-40:]:
            for index, cell in enumerate(row.cells):
                balance[index] += is_number(cell) - _is_word(cell)
        self.numeric = {index for index, lead in balance.items() if lead > 0}

    def count(self, row: Row) -> tuple[int, int]:
        """The numbers and the words that a row has where numbers are usual."""
        cells = [cell for index, cell in enumerate(row.cells) if index in self.numeric]
        return sum(map(is_number, cells)), sum(map(_is_word, cells))

    def is_remark(self, row: Row) -> bool:
        """A title, a comment, a footnote or a line of export details."""
        filled, first = _filled(row), row.cells[0]
        if len(row.cells) != self.width and (len(row.cells) == 1 or _is_comment(row)):
            return True
        if not _is_word(filled[0]):
            return False
        alone = len(filled) == 1 and not is_blank(first)
        return (alone and self.filled > 1) or 2 * len(filled) < self.filled

    def is_data(self, row: Row) -> bool:
        numbers, words = self.count(row)
        return numbers > words and not self.is_remark(row)

    def has_names(self, row: Row) -> bool:
        numbers, words = self.count(row)
        return words >= max(1, numbers) and not self.is_remark(row)

    def continues_header(self, row: Row, above: Row) -> bool:
        """A further row of names, or a row of units, where a dash stands for none."""
        if any(map(is_number, row.cells)):
            return False
        if self.count(row)[1] == 1 < len(_filled(row)) == len(_filled(above)):
            # "Bob, absent" is data with a slip, unless a title stands above it.
            return _is_dated(above) or "(" in str(_filled(row)[-1])
        return self.has_names(row) or all(not str(cell).strip(" -–—") for cell in row.cells)


def _counts_up(row: Row) -> bool:
    """Whether a row ends in 0, 1, 2 or 2021, 2022, 2023, as the names of columns may."""
    texts = [str(cell).strip().removesuffix(".0") for cell in _filled(row) if not _is_word(cell)]
    if len(texts) < 2 or not all(re.fullmatch("[0-9]{1,4}", text) for text in texts):
        return False
    numbers = [int(text) for text in texts]
    plausible = 1900 <= numbers[0] <= 2100 or (numbers[0] == 0 and len(numbers) > 2)
    return plausible and all(b == a + 1 for a, b in pairwise(numbers))


def _names_words(row: Row, shape: _Shape) -> bool:
    """In a table of words alone, names are the words that don't come back in their columns."""
    others = [other for other in shape.sample if other is not row]
    repeats = sum(
        any(other.cells[index : index + 1] == [cell] for other in others)
        for index, cell in enumerate(row.cells)
    )
    return 2 * repeats < len(row.cells)


def _after_preamble(top: list[Row], shape: _Shape) -> int:
    """Where the table starts. Export details may look like data, but an empty row follows them."""
    for index in range(1, min(20, len(top) - 1)):
        row = top[index]
        follows_gap = row.number > top[index - 1].number + 1
        repeated = any(row.cells == above.cells for above in top[:index])
        names = shape.has_names(row) and not shape.count(row)[0] and not repeated
        if follows_gap and names and sum(map(shape.is_data, top[:index])) < len(top) - index:
            return index
    return next((index for index, row in enumerate(top) if not shape.is_remark(row)), 0)


def _find_header(rows: list[Row], shape: _Shape, notes: list[str]) -> tuple[Row | None, int]:
    """The header, and the index of the first row of data."""
    start = _after_preamble(rows[:_TOP_ROWS], shape)
    first = rows[start]
    if not shape.numeric:
        return (first, start + 1) if _names_words(first, shape) else (None, start)
    if shape.has_names(first):
        end = start + 1
        while end < min(len(rows), _TOP_ROWS) and shape.continues_header(rows[end], first):
            end += 1
        # Above the names may stand a sparser row of groups, and below them a row of units.
        block = rows[start:end]
        return max(block, key=lambda row: (len(set(_filled(row))), not _is_dated(row))), end
    counts_up = _counts_up(first) and not any(_counts_up(row) for row in rows[start + 1 :][:50])
    # A word with a digit in it, among numbers, is more likely a mistyped number than a name.
    names = [cell for i, cell in enumerate(first.cells) if i in shape.numeric and _is_word(cell)]
    if counts_up or any(not re.search("[0-9]", str(name)) for name in names):
        notes.append(
            f"Took row {first.number} as the names of the columns, though it holds numbers. "
            "If it is data, set header to 0."
        )
        return first, start + 1
    return None, start


def _uncomment(rows: list[Row], width: int) -> None:
    """NumPy writes its header as a comment: # x y."""
    for index, row in enumerate(rows[:_TOP_ROWS]):
        if not _is_comment(row):
            return
        first = str(row.cells[0]).strip()
        is_last = index + 1 < len(rows) and not _is_comment(rows[index + 1])
        if is_last and is_number(rows[index + 1].cells[0]):
            if first == "#" and len(_filled(row)) == width + 1:
                del row.cells[0]
            elif first.startswith("# ") and len(row.cells) == width > 1:
                row.cells[0] = first[2:]


def _name_row_labels(header: Row, body: list[Row]) -> None:
    """R, and pandas when it prints, leave the column of row names out of the header."""
    if body and all(len(row.cells) == len(header.cells) + 1 == _extent(row) for row in body):
        labels = [str(row.cells[0]) for row in body]
        counts = labels == [str(n + (labels[0] == "1")) for n in range(len(body))]
        if counts or (len(set(labels)) == len(labels) and all(map(_is_word, labels[:50]))):
            header.cells.insert(0, "")


def _is_summary(row: Row, body: list[Row]) -> bool:
    label = _filled(row)[0]
    if not _SUMMARY.fullmatch(str(label).strip(" :")):
        return False
    # "Average" may be a grade like any other.
    return not any(label in other.cells for other in body if other is not row)


def _without_strays(body: list[Row], header: Row | None, shape: _Shape) -> list[Row]:
    """Drop comments, repeats of the header, and the totals and footnotes at the end."""
    names = header.cells if header and shape.numeric else None
    kept = [
        row
        for row in body
        if row.cells != names and not (len(row.cells) != shape.width and _is_comment(row))
    ]
    for _ in range(20):
        if len(kept) < 2:
            break
        last = kept[-1]
        apart = last.number > kept[-2].number + 1 or len(last.cells) < shape.width
        footnote = shape.is_remark(last) and (apart or 0 in shape.numeric)
        if not footnote and not (shape.numeric and _is_summary(last, kept)):
            break
        kept.pop()
    return kept


def _refuse_second_table(body: list[Row], shape: _Shape) -> None:
    for above, row in pairwise(body):
        if row.number > above.number + 1 and shape.count(row) == (0, max(2, len(shape.numeric))):
            raise InvalidInput(
                f"A second table seems to start in row {row.number}. Upload one at a time."
            )


def _check_widths(header: Row | None, body: list[Row], spaced: bool, notes: list[str]) -> int:
    usual = Counter(len(row.cells) for row in body).most_common(1)[0][0] if body else 0
    width = len(header.cells) if header else usual
    expected = f"row {header.number} names {width}" if header else f"most rows have {width}"
    work.claim_reply(len(body) * width, "the number of rows or columns")
    short = []
    for row in body:
        size = len(row.cells)
        if size > width and _extent(row) > width:
            raise InvalidInput(
                f"Row {row.number} has {counted(_extent(row), 'cell')}, but {expected}. Put quotes "
                "around any cell that holds the separator, such as a number with a comma."
            )
        if size < width and spaced:
            raise InvalidInput(
                f"Row {row.number} has {counted(size, 'cell')}, but {expected}. Between spaces, "
                "write NA for an empty cell, and put quotes around a name of several words."
            )
        if size < width:
            short.append(row)
    full = _extent(header) if header else width
    if numbers := [row.number for row in short if len(row.cells) < full]:
        notes.append(
            f"Too few cells in {counted(len(numbers), 'row')} (row {listed(numbers)}): "
            "the last columns were left empty there."
        )
    for row in short:
        row.cells.extend([""] * (width - len(row.cells)))
    return width


def find_table(rows: list[Row], header_row: int | None, spaced: bool, notes: list[str]) -> Layout:
    """`header_row` is the user's word on the header: a row number, 0 for none, or None."""
    shape = _Shape(rows)
    _uncomment(rows, shape.width)
    if header_row is None:
        header, start = _find_header(rows, shape, notes)
        if header is None:
            notes.append(
                f"Row {rows[start].number} looks like data, so the columns are numbered. "
                f"If it holds their names, set header to {rows[start].number}."
            )
    else:
        header = next((row for row in rows if row.number == header_row), None)
        if header_row and header is None:
            raise InvalidInput(f"Row {header_row} is empty, so it cannot be the header.", "header")
        start = rows.index(header) + 1 if header else 0
    body = _without_strays(rows[start:], header, shape)
    _refuse_second_table(body, shape)
    if header:
        _name_row_labels(header, body)
    used = {row.number for row in body} | {header.number if header else 0}
    if dropped := [row for row in rows if row.number not in used]:
        examples = [f"row {row.number} {quoted(_filled(row)[0])}" for row in dropped]
        notes.append(f"Left out {counted(len(dropped), 'row')} without data: {listed(examples)}.")
    return Layout(header, body, _check_widths(header, body, spaced, notes))
