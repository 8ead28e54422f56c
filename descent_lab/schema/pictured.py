"""Results that can draw themselves. Plotly is slow to import, so it is loaded on first use."""

from typing import TYPE_CHECKING, Any

import numpy as np

from descent_lab.schema.records import Record
from descent_lab.schema.strict import Domain

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Pictured(Record):
    # The request that this answers.
    _request: Any = None

    @np.errstate(all="ignore")
    def plot(self) -> "Figure":
        """A Plotly figure of this result."""
        from descent_lab.plots import FIGURES

        return FIGURES[type(self)](self, self._request)


class OnLandscape(Pictured):
    @np.errstate(all="ignore")
    def plot(self, *others: Any, domain: Domain | None = None, **named: Any) -> "Figure":
        """A Plotly figure of this result on the function's landscape.

        Further runs, or arrays with a row for each point, are laid over it. One that is given as
        a keyword has that name in the legend. `domain` is the window to draw.
        """
        from descent_lab.plots.descent import on_landscape

        overlays = [*((None, other) for other in others), *named.items()]
        return on_landscape(self, self._request, overlays, domain)

    def link(self, server: str = "http://127.0.0.1:8000") -> str:
        """The address that opens this scene in the page of a running Descent Lab."""
        from descent_lab.links import link_to

        return link_to(self, self._request, server)
