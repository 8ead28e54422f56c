"""The built-in data."""

from typing import Annotated, Any

from fastapi import HTTPException, Path, Query, Request, Response
from pydantic import Field

from app.api.data_fields import Seed
from app.api.routing import new_router
from app.api.scheduling import answer, json_response
from app.api.strict import Strict
from descent_lab import limits, work
from descent_lab.errors import InvalidInput
from descent_lab.models import datasets
from descent_lab.models.generators import GENERATORS

router = new_router("Data")


class DrawQuery(Strict):
    n: int | None = Field(None, ge=1, le=limits.ROWS, description="The rows of a synthetic set.")
    seed: Seed = 0


@router.get("/datasets")
async def list_datasets() -> Response:
    """The built-in sets, and the generators that `/regret` draws from."""
    generators = [
        {"name": name, "title": item.title, "description": item.description, "models": item.models}
        for name, item in GENERATORS.items()
    ]
    listed = [datasets.summary(name) for name in datasets.DATASETS]
    return json_response({"datasets": listed, "generators": generators})


@router.get("/datasets/{name}")
async def get_dataset(
    name: Annotated[str, Path(examples=["spam"])],
    query: Annotated[DrawQuery, Query()],
    request: Request,
) -> Response:
    """One built-in set, with `columns` as `POST /dataset` gives them."""
    if name not in datasets.DATASETS:
        raise HTTPException(404, f"The built-in sets are: {', '.join(datasets.DATASETS)}.")
    dataset = datasets.DATASETS[name]
    if dataset.draw is None and query.n not in (None, dataset.rows):
        raise InvalidInput(f"`{name}` is real data, and always has {dataset.rows} rows.", "n")

    def task() -> dict[str, Any]:
        work.claim(600 * (query.n or dataset.rows), "`n`")
        return datasets.load(name, query.n, query.seed)

    return await answer(request, task)
