"""An optimizer's rule as typeset mathematics."""

from collections.abc import Mapping
from string import Template

from latex2mathml.converter import convert

from app.descent.registry import Optimizer

_GREEK = {
    "rate": r"\eta",
    "momentum": r"\beta",
    "beta1": r"\beta_1",
    "beta2": r"\beta_2",
    "alpha": r"\alpha",
    "rho": r"\rho",
    "eps": r"\varepsilon",
    "weight_decay": r"\lambda",
}


def symbol(name: str) -> str:
    return _GREEK.get(name, name)


def fill(line: str, numbers: Mapping[str, str]) -> str:
    """A line of a rule, with a symbol for each name that `numbers` lacks."""
    template = Template(line)
    names = template.get_identifiers()
    return template.substitute({name: numbers.get(name, symbol(name) + " ") for name in names})


def rule_lines(optimizer: Optimizer, weight_decay: float) -> list[tuple[str, str]]:
    """(what is assigned, the expression) in order, weight decay included where it acts."""
    decay = ("g", r"$g + $weight_decay \cdot $x")
    if optimizer.decoupled_decay:
        decay = ("x", r"(1 - $rate \cdot $weight_decay) \cdot $x")
    return [decay] * bool(weight_decay) + list(optimizer.rule.items())


def typeset(latex: str) -> dict[str, str]:
    return {"latex": latex, "mathml": convert(latex)}


def symbolic_rule(optimizer: Optimizer) -> list[str]:
    lines = rule_lines(optimizer, optimizer.weight_decay or 0)
    return [rf"{target} \leftarrow {fill(line, {})}" for target, line in lines]
