"""Whatever affects the run is in sight, and whatever is in sight works."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.data_driving import DataLab
from tests.browser.driving import Lab

DROP = """async (text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "scene.descent.json"));
    const options = { dataTransfer, bubbles: true, cancelable: true };
    document.body.dispatchEvent(new DragEvent("drop", options));
}"""


@pytest.fixture(scope="module")
def lasting_lab(open_lasting_page):
    return DataLab(open_lasting_page())


@pytest.fixture
def lab(lasting_lab):
    lasting_lab.restore({"function": "x^2", "balls": [{"start": [2]}], "learning_rate": 0.1})
    return lasting_lab


def test_settings_that_outlast_a_formula_are_chips_that_one_click_removes(lab):
    lab.update(noise=5, schedule="cosine")
    lab.type("Function", "w^2")
    lab.fill("Start", "2")
    lab.fill("Learning rate η", "0.1")
    assert lab.runs[0]["points"][1] != [1.6]
    lab.press("Remove noise σ 5")
    lab.page.locator("[data-shows=schedule]").click()
    lab.settle()
    assert lab.runs[0]["points"][1:3] == [[1.6], [pytest.approx(1.28)]]
    expect(lab.page.locator("#in-force button")).to_have_count(0)


@pytest.mark.parametrize("scene", [{"function": "two_wells"}, {"data": {"name": "spam"}}])
def test_a_click_on_the_escape_odds_leaves_nothing_behind(lab, scene):
    lab.restore(scene | {"balls": [{"start": [1.8]}], "steps": 20, "panel": "many"})
    before = lab.runs[0]["request"]
    lab.press("Escape odds", "switch")
    lab.page.locator("#odds-figure canvas[role=img]").click()
    lab.settle()
    expect(lab.page.locator("#in-force button")).to_have_count(1)
    lab.press("Rain", "switch")
    assert [run["request"] for run in lab.runs] == [before]
    expect(lab.page.locator("#in-force button")).to_have_count(0)


def test_during_a_race_descend_shows_and_changes_the_selected_racer(lab):
    lab.update(experiment="race")
    lab.press("Select Adam")
    expect(lab.page.get_by_label("Optimizer", exact=True)).to_have_value("adam")
    rate = lab.page.get_by_role("textbox", name="Learning rate η").input_value()
    assert float(rate) == lab.runs[2]["reply"]["settings"]["learning_rate"]
    lab.choose("Optimizer", "nesterov")
    lab.fill("Learning rate η", "0.03")
    used = lab.runs[2]["reply"]["settings"]
    assert (used["optimizer"], used["learning_rate"]) == ("nesterov", 0.03)
    assert (lab.scene["optimizer"], lab.scene["learning_rate"]) == ("gd", 0.1)


def test_a_switch_shows_its_view_or_says_where_it_is(lab):
    page = lab.page
    lab.press("One step, explained", "switch")
    lab.press("Solve by calculus", "switch")
    expect(page.locator("#calculus")).to_be_visible()
    for title, figure in [("Convergence", "#loss-figure"), ("One step", "#explained")]:
        expect(page.locator(figure)).to_be_hidden()
        lab.press(title)
        expect(page.locator(figure)).to_be_visible()
    lab.update(experiment="rain")
    expect(page.get_by_text("Hidden while Rain is on.")).to_have_count(2)
    lab.press("Remove Rain")
    expect(page.get_by_text("Hidden while Rain is on.")).to_have_count(0)


def test_a_phone_shows_the_chips_on_its_first_screen(open_page):
    lab = Lab(open_page(viewport={"width": 390, "height": 720}))
    lab.update(noise=2)
    expect(lab.page.locator("[data-shows=noise]")).to_be_in_viewport(ratio=1)


def test_step_forward_starts_again_at_the_end(lab):
    for step in (0, 1):
        lab.press("Step forward")
        expect(lab.page.locator("#step-counter")).to_contain_text(f"step {step} of")


def test_a_degree_is_always_shown_and_suits_the_features(lab):
    values = {"a": range(12), "b": [k * k % 7 for k in range(12)], "y": [k % 5 for k in range(12)]}
    columns = [{"name": name, "kind": "number", "values": [*v]} for name, v in values.items()]
    choices = {"data_label": "y", "data_model": {"model": "least_squares", "degree": 7}}
    degree = lab.page.get_by_label("Degree", exact=True).filter(visible=True)
    lab.show({"columns": columns}, data_features=["a"], **choices)
    lab.press("Columns…")
    lab.page.get_by_label("Feature: b").check()
    lab.press("Train")
    expect(degree).to_have_value("1")
    lab.show({"columns": columns}, data_features=["a", "b"], **choices)
    expect(degree).to_have_value("7")


@pytest.mark.parametrize("count", [3, 20])
def test_removing_a_ball_leaves_the_others_noisy_paths(lab, count):
    lab.open("x^2", [[k / 10] for k in range(count)], learning_rate=0.1, noise=1, steps=20)
    ends = [run["points"][-1][0] for run in lab.runs]
    lab.press("Remove this ball")
    lab.reload()
    assert [run["points"][-1][0] for run in lab.runs] == pytest.approx(ends[1:])


def test_removing_a_racer_leaves_the_others_scores(lab):
    lab.update(experiment="race", panel="many", noise=1, steps=20)
    scores = lab.page.locator(".scoreboard tbody td:last-child")
    before = set(scores.all_text_contents())
    lab.press("Remove racer 1")
    assert len(kept := set(scores.all_text_contents())) == 2 and kept < before


def test_back_undoes_the_tuning_of_a_race(lab):
    lab.update(experiment="race", panel="many", steps=20)
    before = lab.scene
    lab.press("Tune fairly")
    assert lab.scene != before
    lab.page.go_back()
    lab.settle()
    assert lab.scene == before


@pytest.mark.parametrize("count", [1, 20])
def test_a_complaint_goes_when_its_cause_does(lab, count):
    lab.open("x^2", [[1.5]] * count, learning_rate=0.1, domain=[[-3, 3]], bounds=[[2, 1]])
    main = lab.page.locator("main")
    expect(main).to_contain_text("low is above high")
    lab.unfold("Bounds")
    lab.fill("Lower bound on x", "0")
    lab.type("Upper bound on x", "20")
    expect(main).not_to_contain_text("low is above high", use_inner_text=True)
    lab.type("Lower bound on x", "30")
    assert lab.scene["bounds"] == [[0, 20]]


def test_an_empty_picture_says_why(lab):
    lab.type("Function", "sqrt(-x^2-1)")
    expect(lab.page.locator("#no-values")).to_be_visible()
    lab.type("Function", "sqrt(x^2+1)")
    expect(lab.page.locator("#no-values")).to_be_hidden()


def test_a_dropped_scene_file_opens(lab):
    lab.run(DROP, (Path(__file__).parent / "frozen/scene-v1.json").read_text("utf-8"))
    expect(lab.page.locator("#toast")).to_contain_text("Opened scene.descent.json")
    lab.settle()
    assert lab.runs[0]["points"][-1] == pytest.approx([1.5, 13 / 6])
