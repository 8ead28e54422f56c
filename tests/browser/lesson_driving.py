"""Opens lessons and steps through them as a lecturer does."""

from app.api.routes.lessons import all_lessons
from descent_lab.lessons.files import read_lesson

# Longer than a double tap.
READING_MS = 520


def start(lab, name):
    lab.press("Lessons", "tab")
    lab.page.locator(f"[data-lesson='{name}']").click()
    lab.settle()


def click_on(lab, key="PageDown"):
    lab.page.wait_for_timeout(READING_MS)
    lab.page.keyboard.press(key)
    lab.settle()


def go_to(lab, name, index):
    start(lab, name)
    lab.run("async (index) => (await load('lessons/state.js')).goTo(index)", index)
    lab.settle()


def step_on_show(lab):
    return lab.run("async () => (await load('clock.js')).clock.step")


def add_lesson(text, tmp_path, monkeypatch):
    (tmp_path / "own.toml").write_text(text, "utf-8")
    monkeypatch.setitem(all_lessons(), "own", read_lesson(tmp_path / "own.toml"))


def field(lab, name):
    return lab.run("async (name) => (await load('scene.js')).scene[name]", name)


def link_of(lab):
    return lab.run("async () => (await load('share/address.js')).linkTo()")
