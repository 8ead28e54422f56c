"""The answer to "is it convex on this window?", with its reason."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from descent_lab import work
from descent_lab.analysis.convexity.curvature import Extreme, curves_down, extreme
from descent_lab.analysis.convexity.hessians import hessian_entries, never_flat
from descent_lab.analysis.convexity.preparation import obstacle, simplified
from descent_lab.analysis.convexity.regions import Budget, Exhausted, Region
from descent_lab.analysis.convexity.rules import Proof, Prover
from descent_lab.analysis.convexity.signs import Signs
from descent_lab.analysis.convexity.witness import Search, Witness, rough_places
from descent_lab.analysis.convexity.wording import LONGEST_POINT, number, place, shape, written
from descent_lab.analysis.sampling import between, values_at
from descent_lab.formula.formula import Formula
from descent_lab.formula.graph import Node
from descent_lab.objective import Array, Objective

# In the unit of `descent_lab.work.claim`.
_PROOF_WORK = {1: 6e8, -1: 1e8}
_PREPARATION_WORK, _HESSIAN_WORK, _BOUND_WORK = 2e8, 1e8, 4e7
_MOST_STEPS = 12


@dataclass
class _Findings:
    """What is proved of a function. The keys 1 and -1 stand for convex and concave."""

    because: dict[int, str] = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)
    trouble: str = "No theorem covers this model."
    lower: float = -np.inf
    upper: float = np.inf
    strict: bool = False
    suspects: list[Array] = field(default_factory=list)


def decide(objective: Objective, window: Array) -> dict[str, Any]:
    work.claim(2e7)
    searches = {side: Search(objective, window, side) for side in (1, -1)}
    chords = {side: search.across() for side, search in searches.items()}
    open_sides = [side for side, chord in chords.items() if chord is None]
    if isinstance(objective, Formula):
        found = _Study(objective, window).findings(open_sides)
    else:
        theory = objective.convex_because()
        found = _Findings({1: theory} if theory else {})
    convex, witness = 1 in found.because, None
    suspects = np.reshape(found.suspects, (-1, len(window)))
    if not convex and chords[1] is None:
        if isinstance(objective, Formula):
            suspects = np.concatenate([suspects, rough_places(objective.graph, window)])
        chords[1] = searches[1].around(suspects)
    if chords[1] is not None:
        witness = _described(objective, searches[1].widen(chords[1]))

    concave = True if -1 in found.because else False if chords[-1] is not None else None
    lower = max(found.lower, 0.0) if convex else found.lower
    upper = min(found.upper, 0.0) if concave else found.upper
    # A function that is also concave is flat, and so neither strictly nor strongly convex.
    otherwise = False if witness or concave else None
    return {
        "verdict": "convex" if convex else "not_convex" if witness else "undecided",
        "reason": _reason(found, witness, searches[1]),
        "steps": found.steps,
        "witness": witness,
        "strictly_convex": (convex and (found.strict or lower > 0)) or otherwise,
        "strongly_convex": (convex and lower > 0) or otherwise,
        "concave": concave,
        "curvature": {
            "lower": lower,
            "upper": upper,
            "safe_rate": 1 / upper if 0 < upper < np.inf else None,
            "stable_below": 2 / upper if 0 < upper < np.inf else None,
        },
        "curves_down": curves_down(objective, window, convex, suspects),
    }


def _described(objective: Objective, witness: Witness) -> dict[str, Any]:
    point = between(witness.a, witness.b, witness.share)
    at_a, at_b, value = values_at(objective, np.stack([witness.a, witness.b, point]))
    return {
        "a": witness.a,
        "b": witness.b,
        "lambda": witness.share,
        "point": point,
        "function_value": value,
        "chord_value": witness.share * at_a + (1 - witness.share) * at_b,
    }


def _reason(found: _Findings, witness: dict[str, Any] | None, search: Search) -> str:
    if 1 in found.because:
        return found.because[1]
    if witness is None:
        trouble = found.trouble
        if len(search.gaps):
            trouble = (
                f"f has no finite value at {place(search.gaps[0])}, "
                "so try a window in which it has one throughout."
            )
        return (
            f"Undecided on this window. {trouble} "
            f"None of {search.tried:,} chords failed, but good chords prove nothing."
        )
    value, chord = witness["function_value"], witness["chord_value"]
    digits = next((n for n in range(4, 17) if number(value, n) != number(chord, n)), 17)
    a, b, point = (place(witness[key], max(6, digits)) for key in ("a", "b", "point"))
    which, where = f"the chord from {a} to {b}", point
    if len(witness["a"]) > LONGEST_POINT:
        which, where = "the witness's chord", f"λ = {number(witness['lambda'])}"
    return (
        f"f is not convex on this window: {which} passes under the graph. "
        f"At {where}, f is {number(value, digits)} and the chord only {number(chord, digits)}."
        + (f" {found.because[-1]}" if -1 in found.because else "")
    )


class _Study:
    """The proofs about a formula. Each stage has its own budget, so none starves the next."""

    def __init__(self, formula: Formula, window: Array) -> None:
        self._names, self._graph, self._window = formula.variables, formula.graph, window
        self._budget = Budget(_PREPARATION_WORK)
        self._signs = Signs(Region(window, self._budget))
        self._found = _Findings(trouble="The search for a proof reached its bound on work.")
        self._sound = self._smooth = self._whole = False

    def findings(self, sides: list[int]) -> _Findings:
        with suppress(Exhausted):
            self._prepare()
        for side in sides if self._sound else []:
            self._budget.left = _PROOF_WORK[side]
            with suppress(Exhausted):
                self._prove(side)
        self._budget.left = _HESSIAN_WORK
        with suppress(Exhausted):
            self._bound_curvature()
        return self._found

    def _prepare(self) -> None:
        self._signs.evident(self._graph)  # one pass for every part
        if part := obstacle(self._graph, self._signs):
            self._found.trouble = (
                f"A proof needs {written(part, self._names)} to have a value and no jump "
                "throughout the window, and that could not be shown."
            )
            return
        self._graph, original = simplified(self._graph, self._signs), self._graph
        self._sound = True
        self._whole = self._signs.region.everywhere([original], lambda found: found.everywhere)
        self._smooth = self._signs.smooth(self._graph)

    def _prove(self, side: int) -> None:
        proof = Prover(self._signs, self._names).prove(self._graph, side)
        if proof is None:
            if side > 0:
                self._found.trouble = (
                    "Composition rules, interval bounds on the second derivatives and exact "
                    "algebra gave no proof."
                )
            return
        self._record(proof)

    def _record(self, proof: Proof) -> None:
        side = proof.side
        where = "on this window" if self._whole else "on this window, wherever it has a value"
        self._found.because[side] = f"f is {shape(side)} {where}: {proof.because}."
        self._found.steps = self._found.steps or self._steps(proof)

    def _steps(self, proof: Proof) -> list[str]:
        """The outermost steps, each after those that it rests on."""
        proofs = [proof]
        for step in proofs:
            proofs += [part for part in step.parts if part not in proofs][
                : _MOST_STEPS - len(proofs)
            ]
        return [
            f"{'f' if step is proof else written(step.node, self._names)} is {shape(step.side)}: "
            f"{step.because}."
            for step in reversed(proofs)
        ]

    def _bound_curvature(self) -> None:
        found, size = self._found, len(self._window)
        entries = hessian_entries(self._graph, list(range(size)), self._budget)
        least, most = (self._extreme(entries, side) for side in (1, -1))
        found.suspects = [] if least.at is None else [least.at]
        # A kink is infinite curvature, whose sign is known only from a proof.
        if self._smooth or 1 in found.because:
            found.lower = least.bound
        if self._smooth or -1 in found.because:
            found.upper = 0.0 - most.bound
        if self._smooth and found.lower >= 0 and 1 not in found.because:
            self._record(Proof(self._graph, 1, "its Hessian never has a negative eigenvalue"))
        if self._smooth and 1 in found.because and not found.lower > 0:
            found.strict = never_flat(entries, self._signs)

    def _extreme(self, entries: list[Node], side: int) -> Extreme:
        return extreme(entries, side, Region(self._window, Budget(_BOUND_WORK)))
