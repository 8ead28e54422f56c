"""What may stand before a formula: `f(x, y) =`, `y =`, `lambda x:` and their kin."""

import re
from dataclasses import dataclass

from descent_lab import limits
from descent_lab.formula.parsing.spelling import Plain, respelt
from descent_lab.formula.syntax import mistake
from descent_lab.formula.vocabulary import LETTER, SPELLINGS, full_name

SUBSCRIPT = (
    rf"\s*_\s*\{{\s*(?P<braced>(?:{LETTER}|[0-9_])+)\s*\}}"
    rf"|\s*_\s*(?P<lowered>[0-9]+|{LETTER}+)"
    r"|\[\s*(?P<indexed>[0-9]+)\s*\]"
    r"|(?P<attached>[0-9]+)"
)
_NAME = re.compile(rf"\s*([A-Za-z]+|{LETTER})(?:{SUBSCRIPT})?\s*")
_LABEL = rf"{LETTER}\w*(?:\s*(?<=_)\{{[\w\s]*\}})?"
_AIM = re.compile(
    r"\s*(?:[Mm]inimi[sz]e\b:?|min\s*_(?:\{[^{}]*\}|\w)|min\s+(?=\w+\([^()]*\)\s*=))?\s*"
)
_HEADS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:{_LABEL}\s*=\s*)?lambda\s(?P<names>[^:=]*):",
        rf"(?:{_LABEL}\s*=\s*)?@\((?P<names>[^()]*)\)",
        rf"def\s+{_LABEL}\((?P<names>[^()]*)\)\s*:\s*return\b",
        rf"(?:{_LABEL}\s*:\s*)?\(?(?P<names>[^()=↦>]*)(?:\)\s*)?(?:↦|->|=>)",
        rf"(?:{_LABEL}\s*=\s*)?(?P<function>{_LABEL})\s*[(\[](?P<names>[^()=]*)[)\]]\s*:?=(?!=)",
        rf"(?P<result>{_LABEL})\s*:?=(?!=)",
    )
]


@dataclass(frozen=True)
class Declaration:
    # Where the formula itself starts in the plain text.
    end: int
    variables: tuple[str, ...] = ()
    # Those after the semicolon of `f(x; a) =`.
    parameters: tuple[str, ...] = ()
    # The `y` of `y =`.
    result: str | None = None


def subscript_of(match: re.Match[str]) -> str:
    """The subscript in a match of a pattern that holds `SUBSCRIPT`."""
    return match["braced"] or match["lowered"] or match["indexed"] or match["attached"] or ""


def name_in(text: str) -> str | None:
    """The full name that `text` spells, if it is one name."""
    match = _NAME.fullmatch(respelt(text).text)
    return full_name(match[1], subscript_of(match)) if match else None


def _declared_names(plain: Plain, start: int, end: int) -> list[str]:
    names: list[str] = []
    for written in re.split("[,;]", plain.text[start:end]):
        name = name_in(written)
        position = plain.origins[start + len(written) - len(written.lstrip())]
        if name is None or name in SPELLINGS or name == "pi":
            raise mistake(
                "Declare each variable by a name of its own, as in f(x, y) = x^2 + y^2.", position
            )
        if name in names:
            raise mistake(f"The variable {name} is declared twice.", position)
        if len(names) == limits.VARIABLES + limits.PARAMETERS:
            raise mistake(f"A formula may have {limits.VARIABLES} variables at most.", position)
        names.append(name)
        start += len(written) + 1
    return names


def declaration_of(plain: Plain) -> Declaration:
    aim = _AIM.match(plain.text)
    start = aim.end() if aim else 0
    for pattern in _HEADS if re.search("[=:@↦>]", plain.text) else ():
        head = pattern.match(plain.text, start)
        if head is None or head.groupdict().get("function") in SPELLINGS:
            continue
        if "names" not in pattern.groupindex:
            return Declaration(head.end(), result=name_in(head["result"]))
        names = _declared_names(plain, *head.span("names"))
        count = head["names"].partition(";")[0].count(",") + 1
        return Declaration(head.end(), tuple(names[:count]), tuple(names[count:]))
    return Declaration(start)
