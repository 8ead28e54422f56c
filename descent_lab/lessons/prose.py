"""A lesson's text as paragraphs of spans. Only `mathml` is markup, and we serialise it."""

import html
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from descent_lab.lessons.errors import LessonError
from descent_lab.lessons.expressions import evaluate
from descent_lab.optimizers.typesetting import latex_number

Span = dict[str, str]

_DIGITS = 4
_PLACEHOLDER = re.compile(r"\{\{([^{}|]+)(?:\|\s*(%|\d\d?)\s*)?\}\}")
_TOKEN = re.compile(
    r"\\(?P<escaped>[$*])|\$\$(?P<block>.+?)\$\$|\$(?P<inline>.+?)\$|"
    r"\*\*(?P<strong>(?>\{\{[^{}]*\}\}|.)+?)\*\*"
    rf"|(?P<placeholder>{_PLACEHOLDER.pattern})|(?P<unclosed>\$|\{{\{{)|(?P<text>.[^\\$*{{]*)"
)
# Layout alone: `\href`, `\style` and `\class` would otherwise reach the page.
_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "stretchy", "fence", "form"),
    *("accent", "movablelimits", "minsize", "maxsize", "linethickness", "width", "columnalign"),
}
_CLOSERS = set(")]}|‖!")
_PRIMES = set("′″‴")


def _as_latex(value: Any, style: str | None) -> str:
    if isinstance(value, list):
        parts = [_as_latex(item, style) for item in value]
        return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise LessonError(f"A placeholder needs a number or a point, but got {str(value)[:80]}.")
    if style == "%":
        return rf"{latex_number(100 * value, 3)}\%"
    return str(value) if isinstance(value, int) else latex_number(value, int(style or _DIGITS))


def _filled(text: str, facts: Mapping[str, Any]) -> str:
    return _PLACEHOLDER.sub(lambda hole: _as_latex(evaluate(hole[1], facts), hole[2]), text)


def _tidy(element: Element) -> None:
    element.attrib = {name: value for name, value in element.items() if name in _ATTRIBUTES}
    # The converter keeps characters as entities, and relies on unescaping the whole document.
    element.text = html.unescape(element.text or "")
    if element.text.startswith("\\") and element.tag == "mi":
        raise LessonError(f"`{element.text}` is not a LaTeX command that we know.")
    for child in element:
        _tidy(child)
    if element.tag == "msup" and element[-1].text in _PRIMES:
        # The font's primes are already raised, so a superscript lifts them twice.
        element.tag = "mrow"
        element.insert(1, Element("mspace", width="0.12em"))
    if element.text == "±":
        element.tag = "mo"
    if element.text in ("∇", "∂", "/", "|", "‖"):
        element.attrib |= {"lspace": "0", "rspace": "0"}
    for before, after in pairwise(element):
        if after.text == "−" and before.tag == "mo" and before.text not in _CLOSERS:
            after.set("form", "prefix")
        if before.tag == "mi" and len(before.text or "") > 1 and after.tag in ("mi", "mn"):
            before.text = f"{before.text}\N{THIN SPACE}"  # as in "ln 2"


def _maths(latex: str, display: str = "inline") -> Span:
    if "\\begin" not in latex and (doubled := re.search(r"\\(\\[A-Za-z]{3,})", latex)):
        raise LessonError(f"Between single quotes, write `{doubled[1]}` with one backslash.")
    try:
        root = convert_to_element(latex, display=display)
    except Exception:  # its errors share no base class
        raise LessonError(f"Cannot typeset `{latex}`. Check its braces.") from None
    _tidy(root)
    return {"latex": latex, "mathml": tostring(root, "unicode", short_empty_elements=False)}


def _spans(text: str, facts: Mapping[str, Any], style: str = "text") -> Iterator[Span]:
    """Maths inside bold text stays as it is, since a bold letter would read as a vector."""
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup or "text"
        content = token[kind]
        if kind == "unclosed" and style == "text":
            raise LessonError(rf"`{content}` is never closed. For a dollar sign, write `\$`.")
        if kind == "strong":
            yield from _spans(content, facts, kind)
        elif kind in ("block", "inline"):
            yield _maths(_filled(content, facts), kind)
        elif kind == "placeholder":
            latex = _filled(content, facts)
            plain = re.sub(r"[\\{}]", "", latex).replace("-", "−")
            yield _maths(latex) if "^" in latex else {style: plain}
        else:
            yield {style: content}


def maths_in(text: str) -> str:
    """All of the text's LaTeX."""
    tokens = _TOKEN.finditer(" ".join(text.replace("**", "").split()))
    return " ".join(token["block"] or token["inline"] or "" for token in tokens)


def typeset_prose(text: str, facts: Mapping[str, Any]) -> list[list[Span]]:
    paragraphs = [" ".join(part.split()) for part in re.split(r"\n\s*\n", text)]
    return [list(_spans(one, facts)) for one in paragraphs if one]
