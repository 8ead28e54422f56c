"""A finding as one sentence."""

from collections.abc import Sequence

from descent_lab.analysis.checking.diagnosis import Finding
from descent_lab.analysis.numerals import numbers_apart, place, places_apart
from descent_lab.formula.vocabulary import shown_name
from descent_lab.objective import Array
from descent_lab.optimizers.settings import Settings
from descent_lab.phrases import counted

_UNDECIDED = (
    "This run is random and your random numbers are not ours, so it cannot be replayed: give the "
    "`gradients` that your steps used, or check a run with nothing random in it."
)


def sentence(
    finding: Finding, theirs: Array, steps: Sequence[int], names: Sequence[str], settings: Settings
) -> str:
    """`theirs` are the points or the gradients, whichever the finding is about."""
    if finding.agrees is None:
        return _UNDECIDED
    if finding.row is None or finding.expected is None:
        return _agreement(finding, theirs, settings)
    got, expected = _apart(theirs[finding.row], finding.expected, names)
    if finding.about == "gradients":
        where = f"Your gradient at point {finding.row}"
    else:
        where = f"Step {steps[finding.row]}" if steps[finding.row] else "Your first point"
    if not finding.mistakes:
        gap = f"{where} is {got}, but should be {expected}"
        return f"{gap}; {_observation(finding, names, settings)}."
    first, *others = finding.mistakes
    comes_out = f"you get these {finding.about} if {first.cause}"
    if first.legitimate:
        text = f"{where} is {got} where ours is {expected}, because of a legitimate variant: "
    else:
        text = f"{where} is {got}, but should be {expected}: "
    if others:
        causes = ", or if ".join(mistake.cause for mistake in others[:2])
        comes_out += f", or if {causes}; they cannot tell which"
    return f"{text}{comes_out}."


def _agreement(finding: Finding, theirs: Array, settings: Settings) -> str:
    if finding.about == "gradients":
        return (
            f"Your gradient agrees with the true one at {counted(len(theirs), 'point')}, "
            "within the digits shown."
        )
    text = (
        f"Your {counted(len(theirs), 'point')} agree with {settings.optimizer.title} at a learning "
        f"rate of {settings.learning_rate:g}, within the digits shown"
    )
    if finding.mistakes:
        return f"{text}, but so would a run with the wrong sign: print more digits."
    return f"{text}."


def _observation(finding: Finding, names: Sequence[str], settings: Settings) -> str:
    if finding.only_axis is not None:
        name = names[finding.only_axis]
        if finding.about == "gradients":
            return f"the partial derivative for {name} is wrong, and all else is right"
        return (
            f"from each of your points, only {name} moves wrongly, so check its partial derivative"
        )
    if finding.recovers:
        return "every later step is right from your own point, so look at this step alone"
    text = f"no mistake that we know gives all your {finding.about}"
    if finding.about == "points" and "accepted rate" in settings.optimizer.state.values():
        return f"{text}, and a line search with other constants may be right and still differ"
    return text


def _apart(got: Array, expected: Array, names: Sequence[str]) -> tuple[str, str]:
    """A long point is given by the coordinate that is furthest off."""
    if len(got) <= 4:
        return places_apart(got, expected) if (got != expected).any() else (place(got),) * 2
    axis = int(abs(got - expected).argmax())
    first, second = numbers_apart(got[axis], expected[axis])
    return f"{first} in {shown_name(names[axis])}", second
