"""What a file may leave open, and how the user is asked about it."""

from dataclasses import dataclass
from typing import Literal

from descent_lab.errors import InvalidInput
from descent_lab.tables.grid import Row

Mark = Literal["point", "comma"]
Separator = Literal["tab", "semicolon", "pipe", "comma", "space", "none"]
Encoding = Literal[
    "utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1250", "cp1251", "cp932", "gb18030",
    "cp949", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "big5", "mac-roman",
]  # fmt: skip


@dataclass(frozen=True)
class Choices:
    """None lets the reader decide. `skip` and `keep` are row numbers, such as 2-3,40."""

    decimal: Mark | None = None
    separator: Separator | None = None
    header: int | None = None
    sheet: str | None = None
    encoding: Encoding | None = None
    skip: str = ""
    keep: str = ""


class Question(InvalidInput):
    """Each answer is an option, its value, and what that means."""

    def __init__(self, question: str, rows: list[Row], *answers: tuple[str, str, str]) -> None:
        settings = " or ".join(f"{option}={value} ({label})" for option, value, label in answers)
        super().__init__(f"{question} Set {settings}.", answers[0][0])
        self.context = {
            "question": question,
            "rows": [row._asdict() for row in rows[:12]],
            "answers": [{"option": a, "value": b, "label": c} for a, b, c in answers],
        }
