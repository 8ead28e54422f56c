"""The window's lowest value as an exact fraction, so that a tie elsewhere can be proved.

Rounding cannot tell the troughs of sin x, which tie, from those of sin x + e⁻ˣ, which do not.
"""

from fractions import Fraction

from descent_lab.analysis.critical.boxes import join, padded
from descent_lab.analysis.critical.exact_points import exact_points_in
from descent_lab.analysis.critical.factors import with_squares_gathered
from descent_lab.analysis.critical.roots import RootSearch
from descent_lab.analysis.critical.workspace import Workspace
from descent_lab.formula.graph import Node, constant, ordered
from descent_lab.formula.intervals import Interval
from descent_lab.formula.sums import sum_of, terms_of
from descent_lab.objective import Array

_LARGEST_DENOMINATOR = 10**6
# As a share of the window.
_NEARBY = 2.0**-22


def above_exact_level(workspace: Workspace, at: Array, value: float) -> Node | None:
    """f − c in a form with tight lower bounds, if f is proved to reach a fraction c near `at`."""
    if not abs(value) < 1e15:
        return None
    level = Fraction(value).limit_denominator(_LARGEST_DENOMINATOR)
    if abs(level - value) > 1e-13 * max(abs(value), 1):
        return None
    window = workspace.window
    box = padded(Interval.of([at]), _NEARBY * window.width).meet(window)
    # The other form may have a value where f has none, which must not count as reached.
    if not workspace.run(workspace.value, box).everywhere[0]:
        return None
    excess = with_squares_gathered(sum_of(terms_of(workspace.graph - constant(level)).items()))
    shifted = Workspace(excess, window)
    values = (centre[excess] for centre in exact_points_in(shifted, box, crossings=True))
    reached = any(value.defined and value.bounds.high[0] <= 0 for value in values)
    return excess if reached or _squares_vanish(shifted, box) else None


def _squares_vanish(workspace: Workspace, box: Interval) -> bool:
    """Whether f is a sum of one power for each variable, and their bases share a root in `box`."""
    terms = terms_of(workspace.graph)
    if len(terms) != workspace.dimension or any(term.op not in ("power", "abs") for term in terms):
        return False
    bases = [term.args[0] for term in terms]
    search = RootSearch(
        Workspace(sum_of((base, Fraction(1)) for base in ordered(bases)), box, bases)
    )
    search.prove(box)
    roots = join(search.roots)
    return bool(((box.low <= roots.low) & (roots.high <= box.high)).all(axis=1).any())
