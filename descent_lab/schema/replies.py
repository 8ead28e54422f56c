"""What an endpoint computes: a dict of arrays, numbers and text. Here it becomes JSON."""

from typing import Any

import numpy as np
import orjson
from pydantic import BaseModel

Reply = dict[str, Any]


class LostAsNull(np.ndarray[Any, Any]):
    """A view of points in which one with no coordinates is written as a single `null`."""


def _plain(value: Any) -> Any:
    if isinstance(value, LostAsNull):
        # Replacing in the text is far quicker than building lists.
        nowhere = to_json([None] * value.shape[-1])
        return orjson.Fragment(to_json(np.ascontiguousarray(value)).replace(nowhere, b"null"))
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, BaseModel):
        return dict(value)
    raise TypeError(f"{type(value)} is not JSON")


def to_json(content: Any) -> bytes:
    """Strict JSON: NaN and infinity become null."""
    return orjson.dumps(content, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)
