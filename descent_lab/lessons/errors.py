"""A mistake in a lesson, and the file and field where it is."""

from collections.abc import Iterator
from contextlib import contextmanager

from descent_lab.errors import InvalidInput


class LessonError(Exception):
    def __init__(self, message: str, *where: object) -> None:
        super().__init__(message)
        self.message = message
        self.where = where

    def __str__(self) -> str:
        """`file: steps[2].claims[1]: message`, counting from 1 as an author does."""
        file, *field = self.where or [""]
        path = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in field)
        return ": ".join(filter(None, [str(file), path[1:], self.message]))


@contextmanager
def inside(*where: object) -> Iterator[None]:
    """Prefixes the place of any mistake raised within. Refused input is a mistake too."""
    try:
        yield
    except LessonError as mistake:
        mistake.where = (*where, *mistake.where)
        raise
    except InvalidInput as error:
        field = error.field or ("function" if error.position is not None else None)
        raise LessonError(error.message, *where, *filter(None, [field])) from None
