from typing import Any, Literal

from fastapi import Request, Response
from pydantic import AnyHttpUrl, Field

from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.start_request import StartRequest
from app.api.strict import example
from descent_lab import work
from descent_lab.export.calls import as_curl, as_python
from descent_lab.export.torch_script import as_pytorch
from descent_lab.models.model import Model
from descent_lab.optimizers.trajectory import descend

router = new_router("Descent")

_EXAMPLE: dict[str, Any] = {
    "language": "pytorch",
    "function": "x^2 + 2y^4",
    "start": [3, -1],
    "optimizer": "adam",
    "learning_rate": 0.1,
    "steps": 10,
}
_WORK_PER_CHARACTER, _WORK_PER_NUMBER = 10_000, 2_000


class CodeRequest(StartRequest):
    language: Literal["curl", "python", "pytorch"]
    server: AnyHttpUrl | None = Field(
        None, description="The address that the code calls. By default, the one that was asked."
    )

    model_config = example(_EXAMPLE)


def _code(body: CodeRequest, own_address: str) -> dict[str, Any]:
    subject = body.subject()
    objective, start = subject.objective, body.checked_start(subject)
    settings = body.settings(subject, start[None])
    text = subject.entry.formula if subject.entry else body.function
    text = text if isinstance(text, str) else ""
    numbers = objective.data.features.size if isinstance(objective, Model) else 0
    work.claim(_WORK_PER_CHARACTER * len(text) + _WORK_PER_NUMBER * (numbers + objective.examples))
    if body.language == "pytorch":
        run = descend(objective, settings, start, body.ball)
        return {"code": as_pytorch(objective, text, settings, body.ball, run)}
    subject.window(body.domain)
    url = f"{str(body.server or own_address).rstrip('/')}/trajectory"
    fields = body.model_dump(exclude_defaults=True, exclude={"language", "server"}, warnings=False)
    write = as_curl if body.language == "curl" else as_python
    return {"code": write(url, fields)}


@router.post("/code")
async def code(body: CodeRequest, request: Request) -> Response:
    """A run as `code`: a curl command or Python that calls `/trajectory`, or a PyTorch script."""
    return await answer(request, lambda: _code(body, str(request.base_url)))
