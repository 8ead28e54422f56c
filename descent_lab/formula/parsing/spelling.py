"""Pasted text and LaTeX, respelt in one plain notation that remembers where each part came from."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from descent_lab.formula.syntax import mistake
from descent_lab.formula.vocabulary import GREEK, SPELLINGS

# Bars that are known to open or to close, as LaTeX's \left| and \right| are.
OPENING_BAR, CLOSING_BAR = "⟦", "⟧"


@dataclass(frozen=True)
class Plain:
    """`origins[i]` is the input's offset for `text[i]`. One more entry stands for the end."""

    text: str
    origins: Sequence[int]

    def replace(self, pattern: re.Pattern[str], respell: Callable[[re.Match[str]], str]) -> Plain:
        pieces: list[str] = []
        origins: list[int] = []
        done = 0
        for match in pattern.finditer(self.text):
            start, new = match.start(), respell(match)
            pieces += self.text[done:start], new
            origins += self.origins[done:start]
            origins += [self.origins[start]] * len(new)
            done = match.end()
        if not pieces:
            return self
        return Plain("".join(pieces) + self.text[done:], [*origins, *self.origins[done:]])


_LOOK_ALIKES = {
    "-": "−–—‐‑‒﹣",
    "*": "·×⋅∙•∗✕⨯",
    "/": "÷⁄∕ᐟ",
    "^": "ˆ˄∧",
    "|": "∣│‖∥",
    "=": "≔≜≡",
    "↦": "→",
    '"': "“”",
    "'": "’",
    "\\root[4]": "∜",
    "x": "х",  # Cyrillic, as are the next two
    "y": "у",
    "e": "е",
}
_SYMBOLS = {other: plain for plain, others in _LOOK_ALIKES.items() for other in others}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_RAISED = re.compile("[⁰¹²³⁴-⁾ⁿⁱʰ-ʸˡ-ˣᴬ-ᵡᶜᶠᶻᶿ][⁰¹²³⁴-⁾ⁿⁱʰ-ʸˡ-ˣᴬ-ᵡᶜᶠᶻᶿᐟ]*")
_LOWERED = re.compile("[₀-₉]+|[ₐ-ₜᵢ-ᵪⱼ]+")
_VULGAR_FRACTION = re.compile("([0-9] ?)?([¼-¾⅐-⅞])")


def _character(match: re.Match[str]) -> str:
    character = match[0]
    if character.isspace() or "\u2061" <= character <= "\u2062":  # MathML's invisible operators
        return " "
    if unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return ""
    return _SYMBOLS.get(character) or _compatible(character)


def _compatible(text: str) -> str:
    return "".join(_SYMBOLS.get(part, part) for part in unicodedata.normalize("NFKC", text))


def _exponent(match: re.Match[str]) -> str:
    # Unicode has one level of superscript, so e⁻ˣ² can only mean e^(-x^2).
    return "^{" + re.sub(r"(?<=[^\W\d]|\))(?=\d)", "^", _compatible(match[0])) + "}"


def _from_unicode(plain: Plain) -> Plain:
    def fraction(match: re.Match[str]) -> str:
        above, below = _compatible(match[2]).split("/")
        if match[1]:
            raise mistake(
                f"“{match[0]}” could be a sum or a product. Put + or * before {match[2]}.",
                plain.origins[match.start(2)],
            )
        return rf"\frac{{{above}}}{{{below}}}"

    return (
        plain.replace(_VULGAR_FRACTION, fraction)
        .replace(_RAISED, _exponent)
        .replace(_LOWERED, lambda match: "_{" + _compatible(match[0]) + "}")
        .replace(_NOT_ASCII, _character)
    )


_DECORATION = re.compile(
    r"""\\(?:begin|end)\{(?:equation|align|aligned|gather|displaymath|math)\*?\}
    | \\(?:label|tag)\{[^{}]*\} | \\(?:left|right)\.
    | \\(?:(?:display|text)style|q?quad|nonumber|notag|limits)(?![A-Za-z])
    | \\[][(),;:!\s] | \\\\(?![A-Za-z]) | \\(?=\\[A-Za-z]) | [$`~] | &(?=\s*=) | (?<==)\s*&""",
    re.VERBOSE,
)
_FONT = re.compile(
    r"\\(?:operatorname\*?|math(?:rm|bf|sf|cal|op)|text(?:rm|bf|it)?|boldsymbol|bm|vec)"
    r"(?![A-Za-z])\s*(?:\{([^{}]*)\})?"
)
_SIZE = re.compile(
    r"\\(left|right|[bB]igg?[lr]?)(?![A-Za-z])\s*(\\?\||\\[lr]?[vV]ert(?![A-Za-z]))?"
)
_COMMAND = re.compile(r"\\(sqrt\s*\[|[dtc]?frac\s*[0-9]|[A-Za-z]+|[{}|])")
_COMMANDS = (
    {name: f" {name} " for name in SPELLINGS}
    | GREEK
    | {f"var{name}": GREEK[name] for name in ("epsilon", "theta", "phi", "rho")}
    | dict.fromkeys(("cdot", "times", "ast"), "*")
    | dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac"), "\\frac ")
    | dict.fromkeys(("|", "vert", "Vert", "mid"), "|")
    | dict.fromkeys(("lvert", "lVert"), OPENING_BAR)
    | dict.fromkeys(("rvert", "rVert"), CLOSING_BAR)
    | dict.fromkeys(("{", "lbrace", "lbrack"), "(")
    | dict.fromkeys(("}", "rbrace", "rbrack"), ")")
    | dict.fromkeys(("coloneqq", "triangleq", "equiv"), "=")
    | {"div": "/", "sqrt": "√", "root": "\\root", "mathit": "\\mathit", "mapsto": "↦", "ell": "l"}
)


def _sized(match: re.Match[str]) -> str:
    size, bar = match.groups()
    if not bar:
        return ""
    if size == "left" or size.endswith("l"):
        return OPENING_BAR
    return CLOSING_BAR if size == "right" or size.endswith("r") else "|"


def _command(match: re.Match[str]) -> str:
    name = match[1]
    if name.endswith("["):
        return "\\root["
    if name[-1].isdigit():
        return f"\\frac{{{name[-1]}}}"
    return _COMMANDS.get(name, match[0])


def _from_latex(plain: Plain) -> Plain:
    return (
        plain.replace(_DECORATION, lambda match: " ")
        .replace(_SIZE, _sized)
        .replace(_FONT, lambda match: f" {match[1] or ''} ")
        .replace(_COMMAND, _command)
    )


_CODE_TRIMMINGS = re.compile(r'#.*|"')
# x²₁ is x₁², but the subscript of e^x_1 belongs to the exponent.
_SCRIPTS_REVERSED = re.compile(r"(\^\{-?[0-9]+\}|\^[0-9]+)(_\{[^{}]*\}|_[0-9]+|_\w)")


def respelt(text: str) -> Plain:
    plain = Plain(text, range(len(text) + 1))
    if not text.isascii():
        plain = _from_unicode(plain)
    if "#" in text or '"' in plain.text:
        plain = plain.replace(_CODE_TRIMMINGS, lambda match: " ")
    if any(sign in plain.text for sign in "\\$`"):
        plain = _from_latex(plain)
    if "_" in plain.text:
        plain = plain.replace(_SCRIPTS_REVERSED, lambda match: match[2] + match[1])
    return plain
