"""A typed formula as an `Objective`, compiled on first use and kept in a bounded cache."""

import difflib
import threading
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

from app import work
from app.errors import Refusal
from app.formula import derivatives
from app.formula.compiler import ENTRY, compile_graph
from app.formula.graph import Node, constant, ordered, parameter, substitute
from app.formula.operations import OPERATIONS
from app.formula.parser import read
from app.formula.reading import Reading
from app.formula.runtime import MachineCode
from app.native import warm_up
from app.objective import LANES, Array, Objective, Quantity, Routine

DEFAULT_PARAMETER = 1.0

_ARITHMETIC = {"add", "sub", "mul", "neg", "constant", "variable", "parameter", "pi"}
# Beyond this, vector code is slow to compile and its stack frame grows large.
_MOST_NODES_IN_LANES = 600
# The cache counts nodes, and each formula's fixed cost as so many more: about 700 usual formulas.
_CACHED_NODES, _NODES_PER_FORMULA = 80_000, 100


class _Programs:
    """The machine code of one text, shared by every value of its parameters."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.nodes = ordered([reading.graph])
        self.cost = sum(2.0 if node.op in _ARITHMETIC else 15.0 for node in self.nodes)
        self.kinks = [kink for node in self.nodes if (kink := _kink(node))]
        self._compiled: dict[tuple[str, bool], tuple[int, MachineCode]] = {}

    def compiled(self, quantity: str, wide: bool) -> tuple[int, MachineCode]:
        key = (quantity, wide)
        if key not in self._compiled:
            work.claim(4e6 + len(self.nodes) * (6e5 if wide else 1.5e5), "the formula's length")
            code = compile_graph(self._outputs(quantity), LANES if wide else 1)
            self._compiled[key] = code.address(ENTRY), code
        return self._compiled[key]

    def _outputs(self, quantity: str) -> list[Node]:
        graph, dimension = self.reading.graph, len(self.reading.variables)
        if quantity == "nodes":
            return self.nodes
        if quantity == "kinks":
            return self.kinks
        if quantity == "curvature":
            return derivatives.hessian_times_vector(graph, dimension)
        if quantity == "value":
            return [graph]
        return [graph, *derivatives.gradient(graph, dimension)]


def _kink(node: Node) -> Node | None:
    """An expression that is zero wherever `node` may fail to be smooth."""
    if node.op == "pow" or (node.op == "power" and node.number.denominator > 1):
        return node.args[0]
    rule = OPERATIONS[node.op].kink if node.args else None
    return rule(*node.args) if rule else None


class Formula(Objective):
    def __init__(self, programs: _Programs, parameters: dict[str, float]) -> None:
        self._programs = programs
        self.reading = programs.reading
        self.variables = self.reading.variables
        self.parameters = {n: parameters.get(n, DEFAULT_PARAMETER) for n in self.reading.parameters}
        self.cost = programs.cost
        self.has_lanes = len(programs.nodes) <= _MOST_NODES_IN_LANES
        self._context = np.array([*self.parameters.values()], dtype=float)

    @cached_property
    def graph(self) -> Node:
        """The graph with each parameter replaced by its value, read as the decimal it shows."""
        values = enumerate(self.parameters.values())
        known = {parameter(index): constant(Fraction(repr(value))) for index, value in values}
        return substitute(self.reading.graph, known) if known else self.reading.graph

    def routine(self, quantity: Quantity, wide: bool = False) -> Routine:
        return self._routine(quantity, wide)

    def _routine(self, quantity: str, wide: bool) -> Routine:
        address, code = self._programs.compiled(quantity, wide)
        return Routine(address, self._context, code)

    def values(self, points: Array) -> Array:
        # The gradient comes almost free, and asking for it saves a compile.
        return self._run("gradient", points)[:, 0].copy()

    def describe(self) -> dict[str, Any]:
        reading = self.reading
        return {
            "variables": reading.variables,
            "parameters": self.parameters,
            "latex": reading.latex,
            "mathml": reading.mathml,
            "notes": reading.notes,
        }

    def overflows_at(self, point: Array) -> bool:
        # A pole or a hole gives NaN at once. Only a number too large for a float gives infinity.
        if not np.isfinite(point).all() or np.isinf(self._run("gradient", point[None])).any():
            return True
        nodes = self._routine("nodes", False).run(point[None], len(self._programs.nodes))
        return bool(np.isinf(nodes).any())

    def kinked_near(self, point: Array) -> bool:
        count = len(self._programs.kinks)
        if not count:
            return False
        distances = np.abs(self._routine("kinks", False).run(point[None], count))
        return bool((distances <= 1e-7 * max(1, np.abs(point).max())).any())


@cached(
    LRUCache(_CACHED_NODES, getsizeof=lambda programs: len(programs.nodes) + _NODES_PER_FORMULA),
    lock=threading.Lock(),
)
def _programs(text: str, parameter_names: tuple[str, ...]) -> _Programs:
    work.claim(2e4 * len(text), "the formula's length")
    return _Programs(read(text, parameter_names))


def formula_from(text: str, parameters: dict[str, float] | None = None) -> Formula:
    parameters = parameters or {}
    formula = Formula(_programs(text, tuple(sorted(parameters))), parameters)
    for name in parameters.keys() - formula.parameters.keys():
        known = difflib.get_close_matches(name, formula.parameters, 1, 0)
        advice = f"Did you mean {known[0]}?" if known else "Remove it, or use it in the formula."
        raise Refusal(f"The formula has no parameter called {name}. {advice}", "parameters")
    return formula


@warm_up
def check_compiler() -> None:
    """Fail at start-up, not in class, if generated code does not work on this machine."""
    formula = formula_from("exp(x) + sin(x) + atan(x) + x^2")
    for wide in (False, True):
        value, slope = formula.routine("gradient", wide).run(np.zeros((LANES, 1)), 2)[0]
        if (value, slope) != (1, 3):
            raise RuntimeError("Compiled formulas give wrong numbers on this processor.")
