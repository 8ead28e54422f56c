"""How a result shows itself: briefly as text, and as HTML in a notebook."""

import html
import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

# These stand above the table of fields, or say again what the formula says.
_HEADING = ("latex", "mathml", "message", "reason", "notes")
_ABOUT_THE_FUNCTION = (
    *("variables", "parameters", "settings", "meanings", "suggested_start"),
    *("examples", "classes", "mean", "scale"),
)
_MOST_ROWS, _MOST_COLUMNS, _BRIEF_FIELDS = 12, 8, 6
_LEFT = 'style="text-align:left;vertical-align:top;padding:2px 10px"'
_SHORT = reprlib.Repr()
_SHORT.maxstring = 160

Fields = dict[str, Any]


def _given(record: BaseModel, without: Sequence[str] = ()) -> Fields:
    """The fields that say something."""
    return {
        name: value
        for name, value in record
        if name not in without and value is not None and not _is_empty(value)
    }


def _is_empty(value: Any) -> bool:
    return isinstance(value, list | dict | np.ndarray) and not len(value)


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        if value.size > _MOST_COLUMNS:
            return f"<{'×'.join(map(str, value.shape))} array>"
        return f"[{', '.join(map(_brief, value))}]"
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, BaseModel):
        return f"{type(value).__name__}(…)"
    if isinstance(value, list) and value and isinstance(value[0], BaseModel):
        return f"<{len(value):,} × {type(value[0]).__name__}>"
    return _SHORT.repr(value.item() if isinstance(value, np.generic) else value)


def as_text(record: BaseModel) -> str:
    """The first few fields, and the message."""
    fields = [*_given(record, (*_HEADING, *_ABOUT_THE_FUNCTION)).items()]
    parts = [f"{name}={_brief(value)}" for name, value in fields[:_BRIEF_FIELDS]]
    parts += ["…"] * (len(fields) > _BRIEF_FIELDS)
    said = _given(record)
    parts += [f"{name}={said[name]!r}" for name in ("message", "reason") if name in said]
    return f"{type(record).__name__}({', '.join(parts)})"


def _cell(value: Any) -> str:
    if isinstance(value, BaseModel):
        fields = _given(value)
        # Our own typesetter wrote this, from names that are letters and digits.
        return str(fields["mathml"]) if "mathml" in fields else _cell(fields)
    if isinstance(value, dict):
        return ", ".join(f"{html.escape(name)} = {_cell(item)}" for name, item in value.items())
    if isinstance(value, list) and value and isinstance(value[0], BaseModel):
        if "mathml" in type(value[0]).model_fields:
            return "<br>".join(map(_cell, value))
        rows = [_given(row) for row in value[: _MOST_ROWS + 1]]
        names = [*dict.fromkeys(name for row in rows for name in row)]
        more = f"… {len(value):,} in all" * (len(value) > _MOST_ROWS)
        return table(names, [[row.get(n) for n in names] for row in rows[:_MOST_ROWS]]) + more
    if isinstance(value, list) and len(value) <= _MOST_ROWS:
        return ", ".join(map(_cell, value))
    return "" if value is None else html.escape(value if isinstance(value, str) else _brief(value))


def table(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    head = "".join(f"<th {_LEFT}>{html.escape(name)}</th>" for name in names)
    body = "".join(
        f"<tr>{''.join(f'<td {_LEFT}>{_cell(cell)}</td>' for cell in row)}</tr>" for row in rows
    )
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def steps_table(variables: Sequence[str], points: Any, values: dict[int, float]) -> str:
    """A run's first steps and its last."""
    names, count = variables[:_MOST_COLUMNS], len(points)
    rows: list[list[Any]] = [
        [str(step), *points[step, : len(names)], values.get(step)]
        for step in dict.fromkeys([*range(min(count, 6)), count - 1])
    ]
    if count > 7:
        rows.insert(-1, ["⋮"] * len(rows[0]))
    return table(["step", *names, "f"], rows)


def as_html(record: BaseModel, body: str | None = None) -> str:
    """The formula, the sentences and the other fields. A `body` stands in for those fields."""
    fields = _given(record)
    said = [fields[name] for name in ("message", "reason") if name in fields]
    heading = f'<p style="font-size:1.3em">{fields["mathml"]}</p>' if "mathml" in fields else ""
    heading += "".join(f"<p><b>{html.escape(text)}</b></p>" for text in said)
    heading += "".join(f"<p><i>{html.escape(note)}</i></p>" for note in fields.get("notes", []))
    rows = "".join(
        f"<tr><th {_LEFT}><code>{name}</code></th><td {_LEFT}>{_cell(value)}</td></tr>"
        for name, value in _given(record, (*_HEADING, "meanings")).items()
    )
    rest = f"<table>{rows}</table>"
    if body is not None:
        rest = f"{body}<details><summary>All fields</summary>{rest}</details>"
    # The classes stop a notebook from typesetting the dollar signs in users' text.
    return f'<div class="tex2jax_ignore mathjax_ignore">{heading}{rest}</div>'
