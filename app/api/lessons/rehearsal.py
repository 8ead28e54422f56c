"""Runs a lesson: checks each claim and marked answer, and fills in the numbers."""

from app.api.lessons.expressions import holds
from app.api.lessons.facts import Engine, Json
from app.api.lessons.format import SCENE_FIELDS, Lesson, Question, Step
from app.api.lessons.mistakes import Mistake, inside
from app.api.lessons.prose import typeset_prose

# Stated in every scene, because the page's default differs from the API's.
_FRESH = {"steps": 300}


def _scene_of(step: Step, before: Json) -> Json:
    """A step changes the scene before it, unless it names a function or data and starts afresh."""
    given = step.scene.given()
    subjects = given.keys() & {"function", "data"}
    if len(subjects) > 1 or not (subjects or before):
        raise Mistake("Give either a `function` or `data`.", "scene")
    if not set(step.unset) <= before.keys() - {"function", "data", "steps"}:
        raise Mistake("Only optional fields that an earlier step set can be unset.", "unset")
    kept = {name: value for name, value in before.items() if name not in step.unset}
    return (_FRESH if subjects else kept) | given


def _question(question: Question, facts: Json) -> Json:
    choices = []
    for index, choice in enumerate(question.choices):
        with inside("choices", index, "right_if"):
            right = holds(choice.right_if, facts)
            if right != (index + 1 == question.answer):
                verdict = f"This choice is {'right' if right else 'wrong'}"
                raise Mistake(f"{verdict}, but `answer` is {question.answer}.")
        with inside("choices", index, "text"):
            choices.append({"text": typeset_prose(choice.text, facts), "right": right})
    reply: Json = {"choices": choices, "reveal": question.reveal.given()}
    for name in ("text", "explanation"):
        with inside(name):
            reply[name] = typeset_prose(getattr(question, name), facts)
    return reply


async def _step(step: Step, scene: Json, facts: Json, engine: Engine) -> Json:
    """`scene` includes what a question reveals. This step's facts are added to `facts`."""
    with inside("scene"):
        supplied, runs = await engine.survey(scene)
    facts.pop("run", None)
    # There the page trains on part of the rows, so these runs are not the ones on show.
    facts["runs"] = [] if scene.get("data_view") == "held_out" else runs
    if facts["runs"]:
        facts["run"] = runs[scene.get("selected", 0)]
    for name, request in step.facts.items():
        with inside("facts", name):
            facts[name] = await engine.fact(request, supplied)
    for index, claim in enumerate(step.claims):
        with inside("claims", index):
            if not holds(claim, facts):
                raise Mistake(f"`{claim}` is false.")
    with inside("text"):
        text = typeset_prose(step.text, facts)
    with inside("question"):
        question = step.question and _question(step.question, facts)
    challenge = None
    if step.challenge:
        challenge = step.challenge.model_dump(mode="json", by_alias=True, exclude_unset=True)
        with inside("challenge", "solution"):
            await engine.survey(scene | challenge["solution"])
    return step.model_dump(include={"title", "play", "controls", "claims"}) | {
        "text": text,
        "question": question,
        "challenge": challenge,
        "ends": [run["points"][-1] for run in facts["runs"]],
    }


async def rehearse(lesson: Lesson, engine: Engine) -> Json:
    scene: Json = {}
    facts: Json = {}
    steps = []
    for index, step in enumerate(lesson.steps):
        with inside("steps", index):
            opening = _scene_of(step, scene)
            scene = opening | (step.question.reveal.given() if step.question else {})
            steps.append({"scene": opening} | await _step(step, scene, facts, engine))
    return {"steps": steps, "scene_fields": SCENE_FIELDS}
