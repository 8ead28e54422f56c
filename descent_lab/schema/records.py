"""The base of every result, and the types of its numbers: arrays in Python, lists in JSON."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PlainValidator, WithJsonSchema

from descent_lab.objective import Array
from descent_lab.schema.display import as_html, as_text
from descent_lab.schema.replies import to_json
from descent_lab.schema.strict import wire_name


class Record(BaseModel):
    """A reply, or a part of one, with its fields as attributes.

    A field that has a default is left out of the JSON where it does not apply.
    """

    model_config = ConfigDict(frozen=True, alias_generator=wire_name, defer_build=True)

    def __repr__(self) -> str:
        return as_text(self)

    __str__ = __repr__

    def __eq__(self, other: object) -> bool:
        """Equal replies. Comparing the fields in Python would trip over arrays and NaN."""
        return type(other) is type(self) and to_json(self) == to_json(other)

    def _repr_html_(self) -> str:
        return as_html(self)


def _list_of(items: dict[str, Any], kind: Any = "array") -> dict[str, Any]:
    return {"type": kind, "items": items}


# JSON has no NaN or infinity, and writes null for them.
_NUMBER = {"type": ["number", "null"]}
# A copy, because the engine keeps some arrays in its caches.
_FLOATS = PlainValidator(lambda numbers: np.array(numbers, float))
_AS_GIVEN = PlainValidator(lambda numbers: np.array(numbers))

Number = Annotated[float, WithJsonSchema(_NUMBER)]
Vector = Annotated[Array, _FLOATS, WithJsonSchema(_list_of(_NUMBER))]
Matrix = Annotated[Array, _FLOATS, WithJsonSchema(_list_of(_list_of(_NUMBER)))]
Places = Annotated[Array, _FLOATS, WithJsonSchema(_list_of(_list_of(_NUMBER, ["array", "null"])))]
Counts = Annotated[NDArray[np.int64], _AS_GIVEN, WithJsonSchema(_list_of({"type": "integer"}))]
# Of three or more axes, or of as many as the request has.
Table = Annotated[
    NDArray[Any], _AS_GIVEN, WithJsonSchema(_list_of({"type": ["array", "number", "null"]}))
]
