"""A formula's graph as the body of a PyTorch function."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

from descent_lab.errors import InvalidInput
from descent_lab.formula.graph import ZERO, Node, fold, ordered, variable
from descent_lab.formula.operations import OPERATIONS

# How tightly Python binds each kind of expression.
_SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(5)
# A longer expression gets a line of its own, which also keeps Python's parser from nesting deeply.
_LONGEST = 64
_LARGEST_WHOLE = 10**6


@dataclass(frozen=True)
class _Code:
    text: str
    binding: int = _ATOM
    is_tensor: bool = True

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    def as_tensor(self) -> "_Code":
        return self if self.is_tensor else _Code(f"torch.tensor({self.text}, dtype=torch.float64)")


def _number(value: Fraction) -> _Code:
    text = repr(float(value))
    if max(abs(value.numerator), value.denominator) <= _LARGEST_WHOLE:
        if value.denominator == 1:
            text = str(value)
        elif Fraction(text) != value:
            return _Code(f"{value.numerator} / {value.denominator}", _PRODUCT, is_tensor=False)
    return _Code(text, _SIGN if value < 0 else _ATOM, is_tensor=False)


def _infix(symbol: str, binding: int) -> Callable[[_Code, _Code], _Code]:
    # Brackets on the right keep the graph's order of rounding.
    return lambda a, b: _Code(
        f"{a.within(binding)} {symbol} {b.within(binding + 1)}", binding, a.is_tensor or b.is_tensor
    )


def _call(function: str, *args: _Code) -> _Code:
    return _Code(f"torch.{function}({', '.join(arg.as_tensor().text for arg in args)})")


def _raised(base: _Code, exponent: _Code) -> _Code:
    # Between plain numbers, Python's ** can give a complex number or raise an error.
    base = base if exponent.is_tensor else base.as_tensor()
    return _Code(f"{base.within(_ATOM)} ** {exponent.within(_ATOM)}", _POWER)


def _fixed_power(base: _Code, exponent: Fraction) -> _Code:
    if exponent == Fraction(1, 2):
        return _call("sqrt", base)
    if exponent.denominator == 1 or exponent.denominator % 2 == 0:
        return _raised(base, _number(exponent))
    size = _raised(_call("abs", base), _number(exponent))
    return _RULES["mul"](_call("sign", base), size) if exponent.numerator % 2 else size


# Any other operation is exported as its row says.
_RULES: dict[str, Callable[..., _Code]] = {
    "pi": lambda: _Code("torch.pi", is_tensor=False),
    "add": _infix("+", _SUM),
    "sub": _infix("-", _SUM),
    "mul": _infix("*", _PRODUCT),
    "div": _infix("/", _PRODUCT),
    "neg": lambda x: _Code(f"-{x.within(_POWER)}", _SIGN, x.is_tensor),
    "pow": _raised,
    # Above its default threshold of 20, torch's shortcut is wrong in the tenth digit.
    "softplus": lambda x: _Code(
        f"torch.nn.functional.softplus({x.as_tensor().text}, threshold=40)"
    ),
}


def names_for(variables: tuple[str, ...]) -> tuple[str, ...]:
    """The script's own names: a formula's could be `lambda`, `torch` or `point`."""
    usual = ("x", "y", "z")[: len(variables)]
    return usual if variables == usual else tuple(f"x{i + 1}" for i in range(len(variables)))


def statements(graph: Node, names: tuple[str, ...]) -> list[str]:
    """Lines that compute `graph` from the tensors in `names`, the last of them a `return`."""
    if not any(node.op == "variable" for node in ordered([graph])):
        graph += ZERO * variable(0)  # autograd refuses a value that depends on nothing
    uses = Counter(arg for node in ordered([graph]) for arg in node.args)
    lines: list[str] = []

    def visit(node: Node, args: list[_Code]) -> _Code:
        if node.op == "variable":
            return _Code(names[node.index])
        if node.op == "constant":
            return _number(node.number)
        if node.op == "power":
            code = _fixed_power(args[0], node.number)
        elif node.op in _RULES:
            code = _RULES[node.op](*args)
        elif (row := OPERATIONS[node.op]).torch:
            code = _call(row.torch, *args)
        elif row.definition:
            code = row.by_definition(args, visit)
        else:
            raise InvalidInput(f"There is no PyTorch form of {node.op}.", "function")
        worth_a_name = len(code.text) > (_LONGEST if uses[node] == 1 else _LONGEST / 4)
        if node is graph or not worth_a_name:
            return code
        name = f"part{len(lines) + 1}"
        lines.append(f"{name} = {code.text}")
        return replace(code, text=name, binding=_ATOM)

    result = fold([graph], visit)[0]
    return [*lines, f"return {result.text}"]
