"""A request that takes a model on data, and no formula."""

from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from pydantic import BeforeValidator, ConfigDict, Field

from descent_lab.schema.model_spec import HOURS_STUDIED, ModelSpec
from descent_lab.schema.strict import Strict, example


def on_hours_studied(**fields: Any) -> ConfigDict:
    return example({"function": HOURS_STUDIED, **fields})


def _no_formula(value: Any) -> Any:
    if isinstance(value, str) or callable(value):
        raise ValueError(
            'This takes a model on data, such as {"model": "logistic", "features": [[0.5], [1.5]], '
            '"labels": [0, 1]}. For the minimum of a formula, use /critical-points.'
        )
    return value


if TYPE_CHECKING:
    OnData: TypeAlias = ModelSpec | Any
else:
    OnData = Annotated[ModelSpec, BeforeValidator(_no_formula)]


class ModelRequest(Strict):
    function: OnData = Field(kw_only=False)

    model_config = on_hours_studied()
