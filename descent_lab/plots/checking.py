"""A student's points beside the true path, with the first wrong step ringed."""

import plotly.graph_objects as go

from descent_lab.endpoints.check import CheckRequest, CheckResult
from descent_lab.plots.descent import on_landscape
from descent_lab.plots.style import INK
from descent_lab.schema.model_spec import ModelSpec

_YOURS = "Your points"


def check(result: CheckResult, request: CheckRequest) -> go.Figure:
    model = request.function
    if isinstance(model, ModelSpec) and len(result.variables) < model.objective().dimension:
        # The points have no intercept, and were checked on the model without one.
        without = model.model_copy(update={"intercept": False})
        request = request.model_copy(update={"function": without})
    truth = [] if result.path is None else [("The true path", result.path)]
    figure = on_landscape(result, request, [*truth, (_YOURS, result.points)], None)
    if result.row is not None:
        yours, row = next(figure.select_traces({"name": _YOURS})), slice(result.row, result.row + 1)
        figure.add_scatter(
            x=yours.x[row],
            y=yours.y[row],
            mode="markers",
            marker={"symbol": "circle-open", "size": 22, "color": INK, "line": {"width": 3}},
            name=f"First {'different' if result.legitimate else 'wrong'} step: {result.step}",
            legend="legend2",
        )
        figure.update_layout(yaxis2_domain=[0, 0.8])
    return figure
