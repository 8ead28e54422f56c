"""Fills the templates in this package."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_JINJA = Environment(
    loader=PackageLoader("descent_lab.export"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
# One line of Python, with every line break and invisible character escaped.
_JINJA.filters["literal"] = repr


def render(template: str, **values: Any) -> str:
    return _JINJA.get_template(f"{template}.jinja").render(values)
