"""A request about runs that all leave from one start."""

from pydantic import Field

from descent_lab.errors import InvalidInput
from descent_lab.objective import Array
from descent_lab.optimizers.trajectory import check_start
from descent_lab.schema.descent_request import DescentRequest
from descent_lab.schema.requests import Subject
from descent_lab.schema.strict import Point


class StartRequest(DescentRequest):
    start: Point | None = Field(
        default=None,
        description="The first point. By default it is the gallery's, or else the origin, moved "
        "into the bounds.",
    )

    def checked_start(self, subject: Subject) -> Array:
        start = self.start_on(subject, self.start)
        check_start(subject.objective, start)
        return start


def axis_of(subject: Subject, variable: str | None) -> int:
    """The index of a variable; by default the first."""
    names = subject.objective.variables
    if variable is not None and variable not in names:
        raise InvalidInput(f"`variable` must be one of {', '.join(names[:20])}.", "variable")
    return 0 if variable is None else names.index(variable)
