"""Runs a lesson: checks each claim, marked answer and challenge, and fills in the numbers."""

from typing import Any

from descent_lab.lessons.challenges import Challenge, usable_freedoms
from descent_lab.lessons.errors import LessonError, inside
from descent_lab.lessons.expressions import holds
from descent_lab.lessons.facts import fact, run_scene
from descent_lab.lessons.format import SCENE_FIELDS, Lesson, Question, Step, Task
from descent_lab.lessons.prose import typeset_prose
from descent_lab.lessons.scenes import Json, ask, ball_requests, subject_on_show, without
from descent_lab.scene import FIELDS


def _scene_of(step: Step, before: Json) -> Json:
    """A step changes the scene before it, unless it names a function or data and starts afresh."""
    given = step.scene.given()
    is_fresh = given.keys() & {"function", "data"}
    if not (is_fresh or before):
        raise LessonError("Give either a `function` or `data`.", "scene")
    if not set(step.unset) <= before.keys() - {"function", "data", "steps"}:
        raise LessonError("Only optional fields that an earlier step set can be unset.", "unset")
    # Stated in every scene, because the page's default differs from the API's.
    fresh = {"steps": FIELDS["steps"]["default"]}
    return (fresh if is_fresh else without(before, *step.unset)) | given


def _question(question: Question, facts: Json) -> Json:
    choices = []
    for index, choice in enumerate(question.choices):
        with inside("choices", index, "right_if"):
            right = holds(choice.right_if, facts)
            if right != (index + 1 == question.answer):
                verdict = f"This choice is {'right' if right else 'wrong'}"
                raise LessonError(f"{verdict}, but `answer` is {question.answer}.")
        with inside("choices", index, "text"):
            choices.append({"text": typeset_prose(choice.text, facts), "right": right})
    reply: Json = {"choices": choices, "reveal": question.reveal.given()}
    for name in ("text", "explanation"):
        with inside(name):
            reply[name] = typeset_prose(getattr(question, name), facts)
    return reply


def _posed(task: Task, scene: Json) -> Json:
    """The scene with what the page would otherwise choose, and the student be blamed for."""
    if task.goal == "bad_chord":
        return scene | {"chord_shown": True, "tangent": False}
    balls = scene.get("balls", [])
    if scene.get("experiment") == "race" and not (
        balls and all("optimizer" in ball.get("settings", ()) for ball in balls)
    ):
        raise LessonError("A race would replace the ball. Unset `experiment`.")
    if balls:
        return scene
    about = subject_on_show(scene) | {"domain": scene.get("domain")}
    picture = ask("landscape", about | {"resolution": 2})
    start = picture.get("suggested_start") or picture["suggestion"]["starts"][0]
    with_ball = scene | {"balls": [{"start": start}]}
    run = ask("trajectory", ball_requests(with_ball, about)[0] | {"classify": False})
    rate = {"learning_rate": run["settings"]["learning_rate"]}
    # On data the page drops a ball in any case, and under these views a click drops none.
    can_drop = not any(map(scene.get, ("data", "chord_shown", "experiment")))
    return (scene if can_drop and "start" in task.free else with_ball) | rate


def _challenge(task: Task, scene: Json) -> Json:
    free = usable_freedoms(task.goal, list(task.free), scene)
    if not free:
        message = "has no control with this function and optimizer, so nothing could be changed."
        raise LessonError(f"`{task.free[0]}` {message}", "free")
    solution = task.solution.given()
    with inside("solution"):
        run_scene(scene | solution)
        judgement = Challenge(task.goal, task.value, free, scene).judge(solution)
        if judgement.state != "solved":
            raise LessonError(f"It does not win. A student would be told: “{judgement.message}”")
    return task.model_dump(exclude_unset=True) | {"free": free, "solution": solution}


def _step(step: Step, opening: Json, scene: Json, facts: Json) -> dict[str, Any]:
    """`scene` includes what a question reveals. This step's facts are added to `facts`."""
    with inside("scene"):
        supplied, runs = run_scene(scene)
        if any("learning_rate" not in request for request in ball_requests(scene, {})):
            raise LessonError("Each ball needs one, so that its numbers stay put.", "learning_rate")
        if opening != scene:
            run_scene(opening)
    facts.pop("run", None)
    # There the page trains on part of the rows, so these runs are not the ones on show.
    facts["runs"] = [] if scene.get("data_view") == "held_out" else runs
    if facts["runs"]:
        facts["run"] = runs[scene.get("selected", 0)]
    for name, request in step.facts.items():
        with inside("facts", name):
            facts[name] = fact(request, supplied)
    for index, claim in enumerate(step.claims):
        with inside("claims", index):
            if not holds(claim, facts):
                raise LessonError(f"`{claim}` is false.")
    reply = step.model_dump(include={"title", "play", "controls", "claims"})
    with inside("text"):
        reply["text"] = typeset_prose(step.text, facts)
    with inside("question"):
        reply["question"] = step.question and _question(step.question, facts)
    with inside("challenge"):
        reply["scene"] = _posed(step.challenge, scene) if step.challenge else opening
        reply["challenge"] = step.challenge and _challenge(step.challenge, reply["scene"])
    return reply | {"ends": [run["points"][-1] for run in facts["runs"]]}


def validate(lesson: Lesson) -> Json:
    """The steps as the page shows them. Raises `LessonError` at the first fault."""
    scene: Json = {}
    facts: Json = {}
    steps = []
    for index, step in enumerate(lesson.steps):
        with inside("steps", index):
            opening = _scene_of(step, scene)
            scene = opening | (step.question.reveal.given() if step.question else {})
            steps.append(_step(step, opening, scene, facts))
    return {"steps": steps, "scene_fields": SCENE_FIELDS}
