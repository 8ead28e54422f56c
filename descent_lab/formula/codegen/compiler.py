"""Compiles a graph to one straight-line function, in a loop over the points.

Only operation names and numbers reach the generated code, never a user's text.
"""

import math
from collections.abc import Sequence
from typing import Any

from llvmlite import ir

from descent_lab import work
from descent_lab.formula.codegen.lanes import DOUBLE, INT64, Code, Lanes, lane_type
from descent_lab.formula.codegen.runtime import MachineCode
from descent_lab.formula.graph import Node, fold
from descent_lab.formula.operations import OPERATIONS, operands

_FLOATS = DOUBLE.as_pointer()
# See `descent_lab.objective.Routine`. The context holds the values of the parameters.
_SIGNATURE = ir.FunctionType(ir.VoidType(), [_FLOATS, _FLOATS, INT64, _FLOATS, _FLOATS, INT64])
ENTRY = "evaluate"


def compile_graph(outputs: Sequence[Node], lanes: int) -> MachineCode:
    module = ir.Module()
    function = ir.Function(module, _SIGNATURE, ENTRY)
    inputs, results, width, parameters = function.args[:4]
    entry, body, end = (function.append_basic_block() for _ in range(3))
    builder = ir.IRBuilder(entry)
    builder.branch(body)
    builder.position_at_end(body)
    code = Code(builder, lanes)
    column = builder.phi(INT64)

    def cell(table: Any, row: int) -> Any:
        offset = builder.add(builder.mul(width, INT64(row)), column) if row else column
        return builder.bitcast(builder.gep(table, [offset]), lane_type(DOUBLE, lanes).as_pointer())

    def visit(node: Node, args: list[Lanes]) -> Lanes:
        if node.op == "constant":
            return code.number(float(node.number))
        if node.op == "pi":
            return code.number(math.pi)
        if node.op == "variable":
            return Lanes(code, builder.load(cell(inputs, node.index), align=8))
        if node.op == "parameter":
            return code.spread(builder.load(builder.gep(parameters, [INT64(node.index)])))
        return OPERATIONS[node.op].value(*operands(node, args))

    for row, output in enumerate(fold(outputs, visit)):
        builder.store(output.value, cell(results, row), align=8)

    next_column = builder.add(column, INT64(lanes))
    column.add_incoming(INT64(0), entry)
    column.add_incoming(next_column, body)
    builder.cbranch(builder.icmp_signed("<", next_column, width), body, end)
    builder.position_at_end(end)
    builder.ret_void()
    work.checkpoint()
    # One ball is quick either way, so there the faster compile wins.
    return MachineCode(module, optimise=lanes > 1)
