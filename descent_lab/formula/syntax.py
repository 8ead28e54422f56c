"""The syntax tree: a formula as it was written, which is what gets typeset."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from descent_lab.errors import InvalidInput

Result = TypeVar("Result")
Kind = Literal[
    "number", "name", "constant", "group", "sum", "negative", "product", "fraction", "power", "call"
]


@dataclass(slots=True, eq=False)
class Syntax:
    """`text` is a number's digits, a name or a function. `position` is an offset into the input.

    `loose` marks a call without brackets, `unsigned` a factor with no `*` before it, and `stacked`
    a fraction from LaTeX, which leaves no doubt about its extent.
    """

    kind: Kind
    children: list[Syntax] = field(default_factory=list)
    text: str = ""
    position: int = 0
    loose: bool = False
    unsigned: bool = False
    stacked: bool = False
    nesting: int = 0


def mistake(message: str, position: int) -> InvalidInput:
    return InvalidInput(message, "function", position)


def ungrouped(tree: Syntax) -> Syntax:
    while tree.kind == "group":
        tree = tree.children[0]
    return tree


def walk(root: Syntax) -> list[Syntax]:
    """Every node, children first and left to right. Trees can be too deep for recursion."""
    nodes, stack = [], [root]
    while stack:
        nodes.append(stack.pop())
        stack.extend(nodes[-1].children)
    return nodes[::-1]


def reduce_tree(root: Syntax, visit: Callable[[Syntax, list[Result]], Result]) -> Result:
    """Compute `visit(node, results of its children)` bottom-up."""
    results: list[Result] = []
    for node in walk(root):
        first = len(results) - len(node.children)
        results[first:] = [visit(node, results[first:])]
    return results[0]


def plain_text(root: Syntax) -> str:
    """A tree without groups, as a formula that could be typed."""
    looseness = {"sum": 3, "negative": 2, "product": 1, "fraction": 1, "power": 0}

    def visit(tree: Syntax, parts: list[str]) -> str:
        def part(index: int, loosest: int) -> str:
            is_loose = looseness.get(tree.children[index].kind, -1) > loosest
            return f"({parts[index]})" if is_loose else parts[index]

        match tree.kind:
            case "sum":
                return " + ".join(parts).replace("+ -", "- ")
            case "negative":
                return "-" + part(0, 1)
            case "product":
                return "·".join(part(index, 0) for index in range(len(parts)))
            case "fraction":
                return f"{part(0, 1)}/{part(1, 0)}"
            case "power":
                return f"{part(0, -1)}^{part(1, -1)}"
            case "constant" if tree.text == "pi":
                return "π"
            case "call" if tree.text == "sqrt" and not tree.children[0].children:
                return f"√{parts[0]}"
            case "call":
                return f"{tree.text}({', '.join(parts)})"
        return tree.text

    return reduce_tree(root, visit)
