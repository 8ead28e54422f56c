"""A challenge as the page sends it, with scenes that may come from a damaged link."""

from typing import Any

from pydantic import Field, ValidationError

from descent_lab.errors import InvalidInput
from descent_lab.lessons.challenges import Challenge
from descent_lab.lessons.format import Ball, Freedom, Goal, Scene
from descent_lab.lessons.scenes import Json, value_in
from descent_lab.scene import FIELDS
from descent_lab.schema.strict import example, explain

_EXAMPLE: dict[str, Any] = {
    "goal": "global_minimum",
    "free": ["learning_rate"],
    "given": {"function": "w^2", "balls": [{"start": [2]}], "learning_rate": 0.1, "steps": 10},
}


class _PageBall(Ball):
    stream: int = Field(default=0, ge=0)
    sample_of: str | None = None


class _PageScene(Scene):
    """The page may hold more balls than a file, and the user's own table."""

    balls: list[_PageBall] | None = Field(default=None, max_length=FIELDS["balls"]["maxItems"])  # type: ignore[assignment]
    data: dict[str, Any] | None = None  # type: ignore[assignment]


def _checked(values: Json, field: str, base: Json) -> Json:
    try:
        scene: Json = _PageScene.model_validate(values).given()
    except ValidationError as error:
        raise InvalidInput(explain(error.errors()[0])[1], field) from None
    whole = base | scene
    if value_in(whole, "selected") >= max(len(value_in(whole, "balls")), 1):
        raise InvalidInput("`selected` names no ball. They count from 0.", field)
    return scene


class SearchRequest(Goal):
    free: list[Freedom] = Field(max_length=20, description="What an attempt may change.")
    given: dict[str, Any] = Field(description="The scene as it was set, with a lesson's fields.")

    model_config = example(_EXAMPLE)

    def challenge(self) -> Challenge:
        return Challenge(self.goal, self.value, list(self.free), _checked(self.given, "given", {}))


class JudgeRequest(SearchRequest):
    changes: dict[str, Any] = Field(default={}, description="The attempt: fields that differ.")

    model_config = example(_EXAMPLE | {"changes": {"learning_rate": 0.5}})

    def attempt(self, challenge: Challenge) -> Json:
        return _checked(self.changes, "changes", challenge.given)
