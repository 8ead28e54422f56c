"""What the library says about a lesson's scene."""

from descent_lab.lessons.errors import LessonError, inside
from descent_lab.lessons.scenes import (
    Json,
    ask,
    ball_requests,
    endpoints,
    settings_in_force,
    subject_of,
    without,
)

# A fact never takes these from the scene: the endpoint varies them, or is about f without them.
_WITHHELD = {
    "sweep": ["learning_rate"],
    "rate-zones": ["learning_rate"],
    "escape-odds": ["noise", "batch_size"],
    **{name: ["bounds"] for name in ("critical-points", "calculus", "convexity")},
}


def run_scene(scene: Json) -> tuple[Json, list[Json]]:
    """Every request field that the scene supplies, and the run of each ball."""
    if "function" in scene and "data" in scene:
        raise LessonError("A scene has either a `function` or `data`, not both.")
    about = subject_of(scene) | {"domain": scene.get("domain")}
    ask("landscape", about | {"resolution": 2, "slice": scene.get("slice")})
    requests, selected = ball_requests(scene, about), scene.get("selected", 0)
    if selected >= max(len(requests), 1):
        raise LessonError("There is no such ball. They count from 0.", "selected")
    runs = [ask("trajectory", request) for request in requests]
    supplied = scene | scene.get("chord", {}) | settings_in_force(scene, {}) | about
    if runs:
        supplied |= requests[selected] | {"weights": runs[selected]["points"][-1]}
        supplied["racers"] = [settings_in_force(scene, ball) for ball in scene["balls"]]
    else:  # The student's first ball will take these settings.
        endpoints()["trajectory"].validate(about | settings_in_force(scene, {}))
    if "generator" in scene.get("data", {}):
        supplied |= {"seed": 0} | scene["data"] | scene.get("data_model", {})
    if "held_out" in scene:
        supplied["fraction"] = scene["held_out"]
    if "chord" in scene:
        with inside("chord"):
            fact({"ask": "chord"}, supplied)
    return supplied, runs


def fact(request: Json, supplied: Json) -> Json:
    """The reply of the endpoint in `ask`. The scene supplies what `request` leaves out."""
    name = str(request.get("ask"))
    if name not in endpoints():
        raise LessonError(f"Name one of these endpoints: {', '.join(endpoints())}.", "ask")
    if request.get("format", "json") != "json":
        raise LessonError("A lesson can only read JSON.", "format")
    taken = {field.alias for field in endpoints()[name].request.model_fields.values()}
    inherited = {key: value for key, value in supplied.items() if key in taken}
    return ask(
        name, without(inherited, *_WITHHELD.get(name, ())) | without(request, "ask", "format")
    )
