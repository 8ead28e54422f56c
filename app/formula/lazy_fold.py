"""A fold over a graph that keeps its results, for when the roots turn up one at a time."""

from collections.abc import Callable
from typing import TypeVar

from app.formula.graph import Node

Result = TypeVar("Result")


def fold_into(
    results: dict[Node, Result], root: Node, visit: Callable[[Node, list[Result]], Result]
) -> Result:
    """As `app.formula.graph.fold`, but it never looks below a node that `results` holds."""
    stack = [root]
    while stack:
        node = stack.pop()
        if node in results:
            continue
        if waiting := [arg for arg in node.args if arg not in results]:
            stack += [node, *waiting]
        else:
            results[node] = visit(node, [results[arg] for arg in node.args])
    return results[root]
