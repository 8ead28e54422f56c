"""Photographs every screen of a running server, and lays the photographs out to be looked over.

python -m scripts.contact_sheets http://127.0.0.1:8000 FOLDER --size phone --theme dark
"""

import argparse
import base64
import html
from itertools import product
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.browsing import chromium
from tests.browser import screens
from tests.browser.driving import Lab
from tests.browser.test_layout import FAULTS

TOURS = ["views", "presented", "lesson_steps"]
THEMES = ["light", "dark"]
SHEET_WIDTH = 2000
# Across and down a sheet.
GRIDS = {"phone": (8, 3), "laptop": (3, 4), "projector": (3, 4)}


def photograph(browser: Browser, url: str, size: str, theme: str, tour: str) -> list[str]:
    """Each screen as an HTML figure, with what the layout test finds wrong with it."""
    figures = []
    with browser.new_context(**screens.device(size), color_scheme=theme) as context:
        lab = Lab(context.new_page(), url)
        for name in getattr(screens, tour)(lab):
            lab.settle()
            faults = "; ".join(lab.run(FAULTS))
            if faults:
                print(f"{size}, {name}: {faults}")
            image = base64.b64encode(lab.page.screenshot(type="jpeg", quality=85)).decode()
            figures.append(
                f'<div>{html.escape(name)} <b style="color: #a00">{html.escape(faults)}</b>'
                f'<img width="100%" src="data:image/jpeg;base64,{image}"></div>'
            )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("folder", type=Path)
    for name, choices in [("size", list(screens.SIZES)), ("theme", THEMES), ("tour", TOURS)]:
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=choices)
    given = parser.parse_args()
    with chromium("--disable-gpu", "--enable-unsafe-swiftshader") as browser:
        sheet = browser.new_page(viewport={"width": SHEET_WIDTH, "height": 400})
        for size, theme, tour in product(given.size, given.theme, given.tour):
            figures = photograph(browser, given.url, size, theme, tour)
            across, down = GRIDS[size]
            grid = f"display: grid; grid-template-columns: repeat({across}, 1fr); gap: 8px"
            for number, first in enumerate(range(0, len(figures), across * down), 1):
                cells = "".join(figures[first : first + across * down])
                sheet.set_content(f'<body style="{grid}; background: #bbb">{cells}')
                path = given.folder / f"{size}-{theme}-{tour}-{number}.png"
                sheet.screenshot(path=path, full_page=True)


if __name__ == "__main__":
    main()
