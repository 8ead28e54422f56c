import re
from pathlib import Path
from typing import get_args

import pytest
from playwright.sync_api import expect

from app.api.lessons import library
from app.api.lessons.format import SCENE_FIELDS, Control
from tests.browser.driving import Lab

LESSONS = library.read_folder(library.BUILT_IN)
GIVEAWAYS = re.compile(
    r"(global|local) (minimum|well)|settle[ds]|diverge|stuck|stalled|not convex"
    r"|✓|✗|% wrong|regret \d",
    re.IGNORECASE,
)
# What can be read outside the lesson card.
_VISIBLE = """() => [...document.querySelectorAll("main, #panels section")]
    .filter((part) => part.checkVisibility()).map((part) => part.innerText).join(" ")"""


def start(lab, name):
    lab.press("Lessons", "tab")
    lab.page.locator(f"[data-lesson='{name}']").click()
    lab.settle()


def click_on(lab, key="PageDown"):
    lab.page.keyboard.press(key)
    lab.settle()


def giveaway(lab):
    return GIVEAWAYS.search(" ".join([lab.page.evaluate(_VISIBLE), *lab.texts]))


def field(lab, name):
    return lab.run("async (name) => (await load('scene.js')).scene[name]", name)


def link_of(lab):
    return lab.run("async () => (await load('share/address.js')).linkTo()")


def take_step(lab, step):
    page = lab.page
    expect(page.locator("#lesson-body > h2")).to_have_text(step["title"])
    if step["question"]:
        assert not giveaway(lab)
        assert lab.run("async () => (await load('clock.js')).clock.step") == 0
        right = [choice["right"] for choice in step["question"]["choices"]].index(True)
        page.locator("button.choice").nth(right).click()
        lab.settle()
        expect(page.locator("p.choice")).to_have_class(["choice good"])
    ends = lab.run("async () => (await load('runs.js')).runs.value.map((r) => r.points.at(-1))")
    assert ends[: len(step["ends"])] == [pytest.approx(end, rel=1e-9) for end in step["ends"]]
    controls = page.locator("#lesson-controls > :visible")
    assert controls.count() >= len(step["controls"]) + bool(
        step["challenge"] and not step["controls"]
    )
    if step["challenge"]:
        expect(page.locator("#challenge")).to_have_attribute("data-state", "unsolved")
        lab.press("Show a solution")
        expect(page.locator("#challenge")).to_have_attribute("data-state", "solved")
    expect(page.locator("#notices")).to_have_text("", use_inner_text=True)


@pytest.mark.parametrize("group", sorted({file.lesson.group for file in LESSONS.values()}))
def test_every_lesson_finishes_with_the_numbers_that_its_text_was_checked_on(
    page, client, subtests, group
):
    lab = Lab(page)
    for name in (name for name, file in LESSONS.items() if file.lesson.group == group):
        with subtests.test(name):
            start(lab, name)
            for step in client.get(f"/lessons/{name}").json()["steps"]:
                take_step(lab, step)
                page.locator("#lesson-card .foot .primary").click()
                lab.settle()
            expect(page.locator("#lesson-list")).to_be_visible()
        lab.run("async () => (await load('lessons/state.js')).leave()")


def test_the_page_has_every_field_and_control_that_a_file_may_name(page):
    lab = Lab(page)
    assert set(SCENE_FIELDS) <= set(lab.scene)
    script = """async (names) => {
        const { borrow } = await load("lessons/borrowed.js");
        const [holder, panels] = [document.createElement("div"), document.querySelector("#panels")];
        const before = panels.innerHTML;
        borrow(holder, names);
        const count = holder.children.length;
        borrow(holder, []);
        return [count, panels.innerHTML === before];
    }"""
    assert lab.run(script, get_args(Control)) == [len(get_args(Control)), True]


def test_a_clicker_steps_and_a_link_keeps_the_place(page, open_page):
    lab = Lab(page)
    start(lab, "learning-rate")
    click_on(lab)
    assert field(lab, "lesson") == {"name": "learning-rate", "step": 0, "choice": -1}
    click_on(lab, "ArrowRight")
    click_on(lab, "PageUp")
    assert field(lab, "lesson") == {"name": "learning-rate", "step": 0}
    page.locator("button.choice").first.click()
    page.locator("#lesson-card").get_by_label("Learning rate η", exact=True).fill("0.7")
    click_on(lab, "ArrowLeft")
    click_on(lab, "ArrowRight")

    lab.press("Descend", "tab")
    rate = page.locator("#panel-descend").get_by_label("Learning rate η", exact=True)
    expect(rate).to_have_value("0.7")
    lab.press("Back to The learning rate, step 1")

    other = Lab(open_page(), link_of(lab))
    expect(other.page.locator("p.choice.bad")).to_contain_text("Slide down one side")
    assert other.runs[0]["points"] == lab.runs[0]["points"]


def test_the_card_works_without_the_side_panel(page):
    lab = Lab(page)
    start(lab, "momentum")
    page.add_style_tag(content="#side { display: none }")
    rate = page.locator("main #lesson-card").get_by_label("Learning rate η", exact=True)
    rate.fill("0.02")
    assert field(lab, "learning_rate") == 0.02
    click_on(lab)
    expect(page.locator("main #lesson-body > h2")).to_have_text("Give the ball a memory")


def test_a_lost_lesson_leaves_a_working_page(page, problems):
    lab = Lab(page)
    lab.update(lesson={"name": "chord", "step": 99})
    expect(page.locator("#notices")).to_contain_text("no longer has the step")
    lab.update(lesson={"name": "gone", "step": 0})
    expect(page.locator("#notices")).to_contain_text("does not have that lesson")
    assert field(lab, "lesson") is None
    assert "404" in problems.pop()


def test_markup_in_a_lesson_is_plain_text(page, tmp_path, monkeypatch):
    markup = "<img src=x onerror=alert(1)>"
    frozen = Path(__file__).parents[1] / "api/lessons/frozen/version-1.toml"
    text = frozen.read_text("utf-8").replace("Here ", rf"$\text{{{markup}}}$ ")
    for words in ("A steep bowl", "How curvature", "Week 2", "Predict", "Settle", "overshoots"):
        text = text.replace(words, markup)
    (tmp_path / "own.toml").write_text(text, "utf-8")
    monkeypatch.setitem(library.all_lessons(), "own", library.read_lesson(tmp_path / "own.toml"))
    lab = Lab(page)
    start(lab, "own")
    lab.press(markup)
    shown = page.locator("#panel-lessons").text_content().replace("\xa0", " ")
    assert shown.count(markup) == 8
    expect(page.locator("#side img")).to_have_count(0)


def test_a_challenge_judges_the_attempt_and_what_was_changed(page, open_page):
    lab = Lab(page)
    lab.open("x^4 + 7x^3 + 5x^2 - 17x + 3", [[2.5]], domain=[[-6, 3]], learning_rate=0.004)
    lab.press("Lessons", "tab")
    page.get_by_text("Make this scene a challenge").click()
    lab.fill("Step budget", "40")
    lab.press("Set the challenge")
    lab = Lab(open_page(), link_of(lab))
    box, verdict = lab.page.locator("#challenge"), lab.page.locator("#challenge-verdict")
    expect(box).to_contain_text("global minimum within 40 steps, changing only the learning rate")

    lab.update(learning_rate=0.015, domain=[[0, 3]])
    expect(verdict).to_have_text("Not yet: local minimum.")
    lab.fill("Learning rate η", "0.022")
    expect(verdict).to_contain_text("Solved in")
    for change, words in [
        ({"steps": 41}, "the steps"),
        ({"balls": [{"start": [-4]}]}, "the balls"),
        ({"balls": [{"start": [2.5], "settings": {"optimizer": "newton"}}]}, "the balls"),
        ({"bounds": [[-6, 3]], "noise": 1}, "the noise and the bounds"),
    ]:
        lab.update(**change)
        expect(verdict).to_have_text(f"This does not count: you changed {words}.")
        lab.press("Put it back")
        expect(verdict).to_contain_text("Solved in")
    lab.open("x^2 + y^2", [[1, 1]])
    expect(verdict).to_contain_text("the function")
    lab.press("Put it back")
    expect(box).to_have_attribute("data-state", "unsolved")


def test_hidden_answers_leak_in_no_panel(page):
    lab = Lab(page)
    assert giveaway(lab)
    lab.press("Hide the answers")
    views = [{"panel": "descend", "calculus": True}, {"panel": "convexity", "calculus": False}]
    views += [{"panel": "many", "experiment": name} for name in ("rain", "odds", "sweep", "race")]
    for view in views:
        lab.update(**view)
        lab.run("async () => (await load('clock.js')).clock.seek(Infinity)")
        assert not giveaway(lab), view
    lab.press("Hide the answers")
    assert giveaway(lab)
