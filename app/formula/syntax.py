"""The syntax tree: a formula as it was written, which is what gets typeset."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from app.errors import Refusal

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


def mistake(message: str, position: int) -> Refusal:
    return Refusal(message, "function", position)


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
