"""The parts that several results share."""

from typing import Any, Literal

from pydantic import Field

from descent_lab.models.examples import Label
from descent_lab.schema.records import Matrix, Number, Record, Vector

Status = Literal["converged", "out_of_steps", "cycle", "diverged", "undefined"]
Outcome = Literal["global_minimum", "local_minimum", "minimum", "saddle", "maximum", "flat"]
CauseName = Literal[
    "rate", "momentum", "kink", "noise", "scaling", "conditioning", "schedule", "steps",
    "no_minimum", "weight_decay", "tolerance", "flat", "start", "domain", "optimizer",
]  # fmt: skip


class Typeset(Record):
    latex: str
    mathml: str


class FunctionResult(Typeset):
    """How the function was read. The fields from `model` on are for a model on data."""

    variables: list[str]
    notes: list[str]
    parameters: dict[str, float] | None = None
    model: str | None = None
    meanings: list[dict[str, Any]] | None = Field(
        default=None, description="For each weight, its unit and what it multiplies."
    )
    examples: int | None = None
    classes: list[Label | None] | None = None
    suggested_start: Vector | None = None
    mean: Vector | None = Field(default=None, description="With `scale`, for `standardize`.")
    scale: Vector | None = None


class Basin(Record):
    at: Vector
    value: Number
    global_: bool | None = Field(description="Whether no point of the window is lower.")
    everywhere: bool | None = Field(description="Whether no feasible point anywhere is lower.")
    lower_at: Vector | None = Field(description="A lower point, where `everywhere` is false.")


class RunEnding(Record):
    status: Status
    outcome: Outcome | None = Field(description="What kind of point a converged run reached.")
    cause: CauseName | None = Field(description="Why the run did not settle on a minimum.")
    message: str = Field(description="What happened, and why.")
    basin: Basin | None = Field(description="The minimum that lies below the last point.")
    settled_after: int | None = Field(description="The steps that moved a ball that converged.")


class Window(Record):
    domain: Matrix


class MethodSettings(Record):
    """The request's settings, with the defaults filled in."""

    optimizer: str
    learning_rate: Number | None
    options: dict[str, float]
    schedule: str
    steps: int
    tolerance: float
    noise: float | None
    coordinates: int | None
    batch_size: int | None
    bounds: Matrix | None
    seed: int


class RunSettings(MethodSettings):
    start: Vector | None = None
    domain: Matrix | None = None
