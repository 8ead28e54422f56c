"""A lesson as the page gets it."""

from typing import Any

from pydantic import Field

from descent_lab.schema.records import Matrix, Record


class Span(Record):
    """A run of plain or bold text, or a formula."""

    text: str | None = None
    strong: str | None = None
    latex: str | None = None
    mathml: str | None = None


Prose = list[list[Span]]


class MarkedChoice(Record):
    text: Prose
    right: bool


class CheckedQuestion(Record):
    text: Prose
    choices: list[MarkedChoice]
    explanation: Prose
    reveal: dict[str, Any] = Field(description="Scene changes that come with the answer.")


class CheckedChallenge(Record):
    goal: str
    value: float | None = None
    free: list[str]
    solution: dict[str, Any] = Field(description="Scene changes that were judged to win.")


class CheckedStep(Record):
    title: str
    text: Prose
    scene: dict[str, Any] = Field(description="The whole scene, before any reveal.")
    play: bool
    controls: list[str]
    claims: list[str]
    question: CheckedQuestion | None
    challenge: CheckedChallenge | None
    ends: Matrix = Field(description="The last point of each ball.")


class LessonSummary(Record):
    version: int
    name: str
    title: str
    summary: str
    group: str
    length: int
    number: int | None = Field(description="Its place among the built-in lessons.")


class LessonListing(Record):
    lessons: list[LessonSummary]


class CheckedLesson(LessonSummary):
    steps: list[CheckedStep]
    scene_fields: list[str] = Field(description="The fields of the scene that a step resets.")
