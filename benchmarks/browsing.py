"""Chromium, for the benchmarks of the page."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

from benchmarks.serving import HOST, serve

VIEWPORT: ViewportSize = {"width": 1280, "height": 720}


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)


@contextmanager
def page_and_server(*flags: str) -> Iterator[tuple[Page, str]]:
    """A blank page, and the address of a new server."""
    with serve() as (port, _), chromium(*flags) as browser:
        yield browser.new_page(viewport=VIEWPORT), f"http://{HOST}:{port}/"
