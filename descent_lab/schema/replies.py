"""What an endpoint computes: a dict of arrays, numbers and text. Here it becomes JSON."""

from typing import Any

import numpy as np
import orjson

Reply = dict[str, Any]


class LostAsNull(np.ndarray[Any, Any]):
    """A view of points in which one with no coordinates is written as a single `null`."""


def _plain(array: Any) -> Any:
    if isinstance(array, LostAsNull):
        # Replacing in the text is far quicker than building lists.
        nowhere = to_json([None] * array.shape[-1])
        return orjson.Fragment(to_json(np.ascontiguousarray(array)).replace(nowhere, b"null"))
    if isinstance(array, np.ndarray):
        return array.tolist()
    raise TypeError(f"{type(array)} is not JSON")


def to_json(content: Any) -> bytes:
    """Strict JSON: NaN and infinity become null."""
    return orjson.dumps(content, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)
