"""A linear model is convex in its weights if its loss is convex in the score, for every label."""

from copy import copy
from functools import cache

from descent_lab.analysis.convexity.study import convexity_within
from descent_lab.formula.derivatives import gradient
from descent_lab.formula.graph import ONE, ZERO, Node, ordered, substitute, variable
from descent_lab.formula.singularities import corner_of, need_of
from descent_lab.formula.sums import sum_of, terms_of
from descent_lab.models.fitting.fit import SolvableModel
from descent_lab.models.losses import Loss
from descent_lab.problem import Box

_SCORE, _LABEL = variable(0), variable(1)


def _is_straight(term: Node) -> bool:
    """Whether it is a straight line in the score, as y·z is."""
    smooth = not any(need_of(node) or corner_of(node) for node in ordered([term]))
    return smooth and _SCORE not in ordered(gradient(term, 1))


def _is_convex(loss: Loss, graph: Node) -> bool:
    part = copy(loss.formula)
    part.graph = sum_of(pair for pair in terms_of(graph).items() if not _is_straight(pair[0]))
    found = convexity_within(part, Box.whole(2).bounds)
    return 1 in found.because and found.whole


@cache
def convex_in_the_score(loss: Loss, two_classes: bool) -> bool:
    """False means only that no proof was found."""
    labels = (ZERO, ONE) if two_classes else (_LABEL,)
    return all(_is_convex(loss, substitute(loss.graph, {_LABEL: label})) for label in labels)


class ProvedModel(SolvableModel):
    """A model whose loss is handed to the prover, unless its row gives the reason."""

    def loss_convex_because(self) -> str | None:
        if self.family.convex_because or self.config.hidden or not self.loss:
            return self.family.convex_because
        proved = convex_in_the_score(self.loss, bool(self.data.classes))
        return "The loss of each example is proved convex in its score" if proved else None
