"""What the parser makes of a formula's text."""

from dataclasses import dataclass

from descent_lab.formula.graph import Node


@dataclass(frozen=True)
class Reading:
    graph: Node
    # `variable(i)` and `parameter(i)` in the graph are the i-th names here.
    variables: tuple[str, ...]
    parameters: tuple[str, ...]
    latex: str
    mathml: str
    notes: tuple[str, ...]
