"""Ways in which an expression falls into smaller problems."""

from collections import Counter

from descent_lab.analysis.convexity.regions import Budget
from descent_lab.formula.graph import Node, ordered
from descent_lab.formula.sums import Terms, terms_of

_MOST_BOTTLENECKS = 3


def connected_groups(terms: Terms, budget: Budget) -> list[Terms]:
    """The terms, in groups that share no variable."""
    groups: dict[frozenset[int], Terms] = {}
    for term, weight in terms.items():
        axes = frozenset(budget.variables([term]))
        touching = [other for other in groups if other & axes]
        merged = {t: w for other in touching for t, w in groups.pop(other).items()}
        groups[axes.union(*touching)] = merged | {term: weight}
    return list(groups.values())


def chained(root: Node) -> list[Node]:
    """The arguments of nested uses of one operation: a, b and c for max(max(a, b), c)."""
    links = {root}
    for node in reversed(nodes := ordered([root])):
        if node in links and node.op == root.op:
            links.update(node.args)
    return [node for node in nodes if node in links and node.op != root.op]


def bottlenecks(root: Node, budget: Budget) -> list[Node]:
    """A few parts through which alone `root` depends on the variables, innermost first."""
    nodes = budget.walk([root], 3)
    down: dict[Node, int] = {}
    for node in nodes:
        down[node] = (node.op == "variable") + sum(down[arg] for arg in node.args)
    up = Counter({root: 1})
    for node in reversed(nodes):
        for arg in node.args:
            up[arg] += up[node]
    found = [n for n in nodes[:-1] if n.args and up[n] * down[n] == down[root] > 0]
    if len(budget.variables([root])) == 1:
        # A shifted or scaled variable is no simpler than the variable.
        found = [n for n in found[-_MOST_BOTTLENECKS:] if any(t.args for t in terms_of(n))]
    return list(dict.fromkeys(found[: _MOST_BOTTLENECKS - 1] + found[-1:]))
