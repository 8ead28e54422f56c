import pytest
from playwright.sync_api import expect

from tests.browser.driving import Lab

DATA = {"model": "logistic", "features": [[-2], [-1], [0], [1], [2]], "labels": [0, 1, 0, 1, 1]}


@pytest.fixture
def lab(page):
    lab = Lab(page)
    lab.update(panel="many")
    return lab


def click_chart(lab, name, across, down):
    canvas = lab.page.locator(f"#{name}-figure .picture > [role=img]")
    box = canvas.bounding_box()
    canvas.click(position={"x": across * box["width"], "y": down * box["height"]})
    lab.settle()


def test_rain_is_split_at_the_hilltop(lab):
    # The hill between the wells is at x = -1.4321, which is 57.1% of the way across [-6, 2].
    lab.press("Rain", "switch")
    assert {"571", "429"} <= set(lab.texts)
    expect(lab.page.locator("#rain-story")).to_contain_text("57.1% end in a global well")
    lab.fill("Learning rate η", "1")
    expect(lab.page.locator("#rain-figure")).to_contain_text("Lost")
    lab.press("Rain", "switch")
    assert "diverged" in lab.texts


def test_a_click_on_a_noisy_basin_map_agrees_with_it(lab):
    settings = {"learning_rate": 0.01, "noise": 100, "steps": 100, "basin_side": 128}
    lab.open("styblinski_tang", **settings)
    lab.press("Basin map", "switch")
    expect(lab.page.locator("#basins-story")).to_contain_text("Of 16,384 starts")
    reply = lab.run("async () => (await load('features/basin-map.js')).map.result.value.reply")
    reached = set()
    for k in range(6):
        lab.click([-4.5 + 0.4 * k, 4.6 - 1.8 * k])
        (ball,), (run,) = lab.scene["balls"], lab.runs
        well = reply["minima"][reply["basins"][ball["settings"]["ball"]]]
        assert run["reply"]["basin"]["at"] == well["at"]
        reached.add(tuple(well["at"]))
    assert len(reached) > 1


def test_escape_odds_rise_and_fall_and_a_click_tries_a_level(lab):
    lab.press("Escape odds", "switch")
    expect(lab.page.locator("#odds-story")).to_contain_text("Some noise helps and too much hurts")
    click_chart(lab, "odds", 0.65, 0.6)
    assert 30 < lab.runs[-1]["request"]["noise"] < 300
    lab.choose("Optimizer", "newton")
    expect(lab.page.locator("#panel-many")).to_contain_text("needs true gradients")
    assert lab.scene["noise"] is None


def test_a_click_on_the_sweep_sets_the_rate_and_on_its_map_the_momentum(lab):
    lab.open("parabola", [[2]], learning_rate=0.1)
    lab.press("Learning-rate sweep", "switch")
    click_chart(lab, "sweep", 0.95, 0.5)
    assert lab.scene["learning_rate"] > 1
    assert lab.runs[0]["reply"]["status"] == "diverged"
    lab.choose("Optimizer", "momentum")
    click_chart(lab, "sweep", 0.3, 0.45)
    assert lab.scene["options"]["momentum"] == pytest.approx(0.5, abs=0.1)
    assert lab.runs[0]["reply"]["status"] == "converged"


def test_a_race_is_edited_tuned_and_put_away(lab):
    lab.open("x^2 + 9y^2", [[1, 1], [-1, 0.5]], learning_rate=0.01)
    before = lab.scene["balls"]
    lab.press("Race", "switch")
    rows = lab.page.locator("#race-figure tbody tr")
    lab.fill("Racer 1: η", "0.2")
    expect(rows.last).to_contain_text("3. Gradient descent")
    expect(rows.last).to_contain_text("diverged")
    lab.choose("Racer 3", "newton")
    expect(rows.first).to_contain_text("1. Newton")
    lab.press("Tune fairly")
    assert lab.scene["balls"][0]["settings"]["learning_rate"] == pytest.approx(0.1, rel=0.1)
    lab.press("Add a racer")
    lab.click([-0.8, -0.6])
    assert [run["points"][0] for run in lab.runs] == [pytest.approx([-0.8, -0.6], abs=0.05)] * 4
    lab.press("Race", "switch")
    assert lab.scene["balls"] == before


def test_one_step_is_explained_with_its_numbers(lab):
    lab.press("Descend", "tab")
    lab.open("x^2 + 25y^2", [[3, 1]], optimizer="momentum", learning_rate=0.01)
    for switch in ("One step, explained", "Curvature", "Downhill arrows"):
        lab.press(switch, "switch")
    lab.press("Step forward")
    lab.choose("along", "1")
    sheet = lab.page.locator("#explained")
    expect(sheet).to_contain_text("Step 1 → 2")
    expect(sheet).to_contain_text("=0.9·50+25=70")
    expect(sheet).to_contain_text("velocity (11.3, 70)")
    assert {"−∇f", "condition number 25"} <= set(lab.texts)


@pytest.mark.parametrize("function", [DATA, "x^2 + 2y^2 + 3z^2"])
def test_every_experiment_runs_on_data_and_on_a_slice(lab, function):
    start = [0.5] * (2 if function is DATA else 3)
    lab.open(function, [start], steps=30, basin_side=48)
    expected = {
        "rain": "Global minimum",
        "basins": "Global minimum",
        "odds": "balls at each level",
        "sweep": "After",
        "race": "Momentum",
    }
    for name, words in expected.items():
        lab.update(experiment=name)
        expect(lab.page.locator(f"#{name}-figure")).to_contain_text(words)


def test_slow_work_shows_progress_and_is_dropped_with_its_switch(lab):
    page = lab.page
    page.route("**/swarm", lambda route: None)  # never answered
    switch = page.get_by_role("switch", name="Basin map")
    with page.expect_request("**/swarm"):
        switch.click()
    expect(page.locator("#basins-figure progress")).to_be_visible()
    with page.expect_event("requestfailed") as dropped:
        switch.click()
    assert dropped.value.url.endswith("/swarm")
