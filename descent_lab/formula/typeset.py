"""A syntax tree as LaTeX and as MathML Core. The LaTeX reads back as the same function."""

from dataclasses import dataclass
from enum import IntEnum
from html import escape

from descent_lab.formula.syntax import Syntax, reduce_tree, ungrouped
from descent_lab.formula.vocabulary import GREEK, name_parts


class _Binding(IntEnum):
    SUM = 0
    NEGATIVE = 1
    PRODUCT = 2
    # Safe as a factor, but not as the base of a power.
    FACTOR = 3
    ATOM = 4


@dataclass(slots=True)
class Maths:
    """A piece of typeset maths. `mathml` is always one element."""

    latex: str
    mathml: str
    binding: _Binding = _Binding.ATOM

    def fields(self) -> dict[str, str]:
        """As replies carry it, with a whole <math> element."""
        whole = f'<math xmlns="{_NAMESPACE}" displaystyle="true">{self.mathml}</math>'
        return {"latex": self.latex, "mathml": whole}


_NAMESPACE = "http://www.w3.org/1998/Math/MathML"
_SHOWN_AS = {"asin": "arcsin", "acos": "arccos", "atan": "arctan"}
_TRIGONOMETRIC = {"sin", "cos", "tan", "sec", "csc", "cot", "sinh", "cosh", "tanh", "coth"}
_LATEX_FUNCTIONS = {*_TRIGONOMETRIC, *_SHOWN_AS.values(), "exp", "log", "ln", "max", "min"}
_THIN_SPACE = '<mspace width="0.1667em"></mspace>'


def symbol(latex: str, character: str, tag: str = "mo") -> Maths:
    return Maths(latex, f"<{tag}>{escape(character)}</{tag}>")


_PLUS, _MINUS, _DOT = symbol(" + ", "+"), symbol(" - ", "−"), symbol(r" \cdot ", "⋅")
_NEGATION, _COMMA = symbol("-", "−"), symbol(", ", ",")
_BESIDE, _APART = Maths(" ", ""), Maths(" ", _THIN_SPACE)
EQUALS = symbol(" = ", "=")


def row(*parts: Maths, binding: _Binding = _Binding.ATOM) -> Maths:
    mathml = "".join([part.mathml for part in parts])
    return Maths("".join([part.latex for part in parts]), f"<mrow>{mathml}</mrow>", binding)


def fenced(inside: Maths, left: str = "(", right: str = ")") -> Maths:
    # A stretchy bracket is set wider than a plain one, so only tall contents get it.
    is_tall = "<mfrac>" in inside.mathml or "<msqrt>" in inside.mathml
    tag = f'<mo stretchy="{str(is_tall).lower()}" lspace="0" rspace="0">'
    return Maths(
        rf"\left{left}{inside.latex}\right{right}",
        f"<mrow>{tag}{left}</mo>{inside.mathml}{tag}{right}</mo></mrow>",
    )


def fraction(above: Maths, below: Maths) -> Maths:
    latex = rf"\frac{{{above.latex}}}{{{below.latex}}}"
    return Maths(latex, f"<mfrac>{above.mathml}{below.mathml}</mfrac>", _Binding.FACTOR)


def _raised(base: Maths, exponent: Maths) -> Maths:
    latex = f"{base.latex}^{{{exponent.latex}}}"
    return Maths(latex, f"<msup>{base.mathml}{exponent.mathml}</msup>", _Binding.FACTOR)


def _lowered(base: Maths, subscript: Maths) -> Maths:
    latex = f"{base.latex}_{{{subscript.latex}}}"
    return Maths(latex, f"<msub>{base.mathml}{subscript.mathml}</msub>")


def _at_least(binding: _Binding, part: Maths) -> Maths:
    return part if part.binding >= binding else fenced(part)


def _letters(text: str, long_form: str = "{}") -> Maths:
    if text in GREEK:
        return symbol(f"\\{text}", GREEK[text], "mi")
    latex = long_form.format(text) if len(text) > 1 else text
    return symbol(latex, text, "mn" if text.isdigit() else "mi")


def name(text: str) -> Maths:
    stem, subscript = name_parts(text)
    letters = _letters(stem, r"\mathit{{{}}}")
    return _lowered(letters, _letters(subscript)) if subscript else letters


def _number(text: str) -> Maths:
    digits, _, exponent = text.lower().replace("_", "").partition("e")
    digits = ("0" + digits if digits.startswith(".") else digits).removesuffix(".")
    mantissa = symbol(digits, digits, "mn")
    if not exponent or not float(digits):
        return mantissa
    power = str(int(exponent))
    scale = _raised(_number("10"), symbol(power, power.replace("-", "−"), "mn"))
    if digits == "1":
        return scale
    return row(mantissa, symbol(r" \times ", "×"), scale, binding=_Binding.PRODUCT)


def _sum(tree: Syntax, terms: list[Maths]) -> Maths:
    parts = [_at_least(_Binding.NEGATIVE, terms[0])]
    for child, term in zip(tree.children[1:], terms[1:], strict=True):
        if child.kind == "negative":
            # Chromium spaces a minus by its place in the row, so it moves out of the term's own.
            unsigned = term.mathml.removeprefix(f"<mrow>{_NEGATION.mathml}")
            parts += _MINUS, Maths(term.latex[1:], f"<mrow>{unsigned}")
        else:
            parts += _PLUS, _at_least(_Binding.PRODUCT, term)
    return row(*parts, binding=_Binding.SUM)


def _is_named_call(tree: Syntax) -> bool:
    call = ungrouped(tree.children[0] if tree.kind == "power" else tree)
    return call.kind == "call" and call.text not in ("abs", "sqrt", "cbrt", "root")


def _joint(left: Syntax, right: Syntax, factor: Maths) -> Maths:
    if factor.latex[0].isdigit() or factor.latex.startswith(r"\frac"):
        return _DOT
    if ungrouped(left).kind == "name" and factor.latex.startswith(r"\left(") and not right.unsigned:
        return _DOT  # or it would look like a function of the bracket
    is_word = ungrouped(left).kind == "name" and len(left.text) > 2
    return _APART if _is_named_call(left) or _is_named_call(right) or is_word else _BESIDE


def _product(tree: Syntax, factors: list[Maths]) -> Maths:
    parts = [_at_least(_Binding.PRODUCT, factors[0])]
    for left, right, factor in zip(tree.children, tree.children[1:], factors[1:], strict=False):
        factor = _at_least(_Binding.PRODUCT, factor)
        parts += _joint(left, right, factor), factor
    return row(*parts, binding=_Binding.PRODUCT)


def _function_name(text: str) -> Maths:
    text = _SHOWN_AS.get(text, text)
    return symbol(
        f"\\{text}" if text in _LATEX_FUNCTIONS else rf"\operatorname{{{text}}}", text, "mi"
    )


def _call(function: str, args: list[Maths]) -> Maths:
    match function, args:
        case "abs", [inside]:
            return fenced(inside, "|", "|")
        case "sqrt", [inside]:
            latex, mathml = rf"\sqrt{{{inside.latex}}}", f"<msqrt>{inside.mathml}</msqrt>"
            return Maths(latex, mathml, _Binding.FACTOR)
        case "cbrt", [inside]:
            return _call("root", [inside, _number("3")])
        case "root", [inside, degree]:
            latex = rf"\sqrt[{degree.latex}]{{{inside.latex}}}"
            return Maths(latex, f"<mroot>{inside.mathml}{degree.mathml}</mroot>", _Binding.FACTOR)
        case "pow", [base, exponent]:
            return _raised(_at_least(_Binding.ATOM, base), exponent)
        case "square", [base]:
            return _call("pow", [base, _number("2")])
        case (("log2" | "log10"), [inside]):
            return _call("log", [inside, _number(function.removeprefix("log"))])
        case "log", [inside, base]:
            head = _lowered(_function_name("log"), base)
            return row(head, fenced(inside), binding=_Binding.FACTOR)
    listed = [part for arg in args for part in (_COMMA, arg)][1:]
    return row(_function_name(function), fenced(row(*listed)), binding=_Binding.FACTOR)


def _power(tree: Syntax, base: Maths, exponent: Maths) -> Maths:
    call = ungrouped(tree.children[0])
    if call.kind == "call" and call.text in _TRIGONOMETRIC and exponent.latex.isdigit():
        head = _function_name(call.text)  # sin²(x)
        raised = _raised(head, exponent)
        return Maths(
            base.latex.replace(head.latex, raised.latex, 1),
            base.mathml.replace(head.mathml, raised.mathml, 1),
            _Binding.FACTOR,
        )
    return _call("pow", [base, exponent])


def _visit(tree: Syntax, parts: list[Maths]) -> Maths:
    match tree.kind:
        case "number":
            return _number(tree.text)
        case "name" | "constant":
            return name(tree.text)
        case "group":  # brackets come back wherever the binding asks for them
            return parts[0]
        case "sum":
            return _sum(tree, parts)
        case "negative":
            return row(_NEGATION, _at_least(_Binding.PRODUCT, parts[0]), binding=_Binding.NEGATIVE)
        case "product":
            return _product(tree, parts)
        case "fraction":
            return fraction(*parts)
        case "power":
            return _power(tree, *parts)
        case "call":
            return _call(tree.text, parts)


def typeset(tree: Syntax) -> Maths:
    return reduce_tree(tree, _visit)
