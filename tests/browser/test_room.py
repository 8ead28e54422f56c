"""The QR code, from a lecturer's screen to a phone. Each is on a network that the test makes."""

import io
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.browser import screens
from tests.browser.conftest import CHROMIUM, FLAGS
from tests.browser.driving import Lab
from tests.browser.lesson_driving import start

ADDRESSES = {"lecturer": "192.0.2.1", "phone": "192.0.2.2"}


def ip(*words):
    subprocess.run(["ip", *words], check=True, capture_output=True, text=True)


@pytest.fixture
def hosts():
    """Two network namespaces, which a cable joins to each other and to nothing else."""
    if not shutil.which("ip"):
        pytest.skip("needs Linux's ip command")
    names = {role: f"descent-{role}-{os.getpid()}" for role in ADDRESSES}
    with ExitStack() as made:
        try:
            for name in names.values():
                ip("netns", "add", name)
                made.callback(ip, "netns", "delete", name)
            ends = [("name", "room", "netns", name) for name in names.values()]
            ip("link", "add", *ends[0], "type", "veth", "peer", *ends[1])
        except subprocess.CalledProcessError as error:
            pytest.skip(f"may not make a network namespace: {error.stderr.strip()}")
        for role, name in names.items():
            ip("-n", name, "address", "add", f"{ADDRESSES[role]}/30", "dev", "room")
            for link in ("lo", "room"):
                ip("-n", name, "link", "set", link, "up")
        yield names


@pytest.fixture
def class_server(hosts):
    command = [sys.executable, "-m", "descent_lab", "--host", "0.0.0.0", "--no-browser"]
    with subprocess.Popen(
        ["ip", "netns", "exec", hosts["lecturer"], *command],
        cwd=Path(__file__).parents[2],
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            assert any("is running at" in line for line in server.stdout)
            yield "http://127.0.0.1:8000/"
        finally:
            server.terminate()


@pytest.fixture
def page_on(hosts, tmp_path):
    if not CHROMIUM:
        pytest.skip("needs chromium on PATH, or CHROMIUM")
    with sync_playwright() as playwright:

        def open_page(role, size):
            # Playwright talks to it through pipes, which need no network.
            launcher = tmp_path / role
            launcher.write_text(f'#!/bin/sh\nexec ip netns exec {hosts[role]} "{CHROMIUM}" "$@"\n')
            launcher.chmod(0o700)
            browser = playwright.chromium.launch(executable_path=launcher, args=FLAGS)
            return browser.new_page(**screens.device(size))

        yield open_page


def test_a_phone_scans_the_code_and_has_the_question_in_sight(page_on, class_server):
    lecturer = Lab(page_on("lecturer", "laptop"), class_server)
    start(lecturer, "learning-rate")
    lecturer.page.keyboard.press("q")
    code = lecturer.page.get_by_alt_text("QR code of this scene").screenshot()
    link = zxingcpp.read_barcode(Image.open(io.BytesIO(code))).text
    assert link.startswith(f"http://{ADDRESSES['lecturer']}:8000/#")

    phone = Lab(page_on("phone", "phone"), link)
    assert phone.run("() => isSecureContext") is False
    assert phone.saved == lecturer.saved
    question = phone.page.locator("#lesson-question")
    assert question.text_content() == lecturer.page.locator("#lesson-question").text_content()
    expect(question).to_be_in_viewport()
    phone.page.locator("button.choice").first.tap()
    phone.settle()
    assert phone.scene["answers"] is True
