"""A lesson as the page gets it."""

from typing import Any

from pydantic import Field

from descent_lab.schema.records import Matrix, Record


class Span(Record):
    """A run of plain or bold text, or a formula."""

    text: str | None = Field(default=None, description="Plain text.")
    strong: str | None = Field(default=None, description="Bold text.")
    latex: str | None = Field(default=None, description="A formula as LaTeX.")
    mathml: str | None = Field(default=None, description="The same as MathML.")


Prose = list[list[Span]]


class MarkedChoice(Record):
    text: Prose = Field(description="The choice, as paragraphs.")
    right: bool = Field(description="Whether it is the answer.")


class CheckedQuestion(Record):
    text: Prose = Field(description="The question, as paragraphs.")
    choices: list[MarkedChoice] = Field(description="The answers on offer.")
    explanation: Prose = Field(description="What is shown after the answer.")
    reveal: dict[str, Any] = Field(description="Scene changes that come with the answer.")


class CheckedChallenge(Record):
    goal: str = Field(description="What an attempt must reach.")
    value: float | None = Field(
        default=None, description="The height to reach, for the goal `below`."
    )
    free: list[str] = Field(description="What an attempt may change.")
    solution: dict[str, Any] = Field(description="Scene changes that were judged to win.")


class CheckedStep(Record):
    title: str = Field(description="The step's heading.")
    text: Prose = Field(description="Its paragraphs, with the numbers filled in.")
    scene: dict[str, Any] = Field(description="The whole scene, before any reveal.")
    play: bool = Field(description="Whether the balls roll by themselves.")
    controls: list[str] = Field(description="The controls that it offers.")
    claims: list[str] = Field(description="The statements that were checked.")
    question: CheckedQuestion | None = Field(description="A prediction for the class to make.")
    challenge: CheckedChallenge | None = Field(description="A task for the student.")
    ends: Matrix = Field(description="The last point of each ball.")


class LessonSummary(Record):
    version: int = Field(description="The version of its file's format.")
    name: str = Field(description="Its name in requests.")
    title: str = Field(description="Its name in the page.")
    summary: str = Field(description="What it teaches.")
    group: str = Field(description="Its heading in the list.")
    length: int = Field(description="The number of steps.")
    number: int | None = Field(description="Its place among the built-in lessons.")


class LessonListing(Record):
    lessons: list[LessonSummary] = Field(description="Every lesson, in teaching order.")


class CheckedLesson(LessonSummary):
    steps: list[CheckedStep] = Field(description="The steps, in order.")
    scene_fields: list[str] = Field(description="The fields of the scene that a step resets.")
