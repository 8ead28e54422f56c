"""Writes docs/reference/generated/ from the library's types and tables.

python -m scripts.make_reference

Each module gives its pages as lists of Markdown blocks.
"""

from pathlib import Path

from . import catalogue, endpoints

FOLDER = Path(__file__).parents[2] / "docs/reference/generated"
_NOTICE = "<!-- Do not edit: `python -m scripts.make_reference` writes this page. -->"


def pages() -> dict[str, str]:
    """The text of each page, by its file's name."""
    blocks = endpoints.pages() | catalogue.pages()
    return {f"{name}.md": "\n\n".join([_NOTICE, *page]) + "\n" for name, page in blocks.items()}
