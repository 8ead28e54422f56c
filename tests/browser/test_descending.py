import pytest
from playwright.sync_api import expect

from tests.browser.driving import Lab

SQUARE = [[-4, 4], [-4, 4]]


@pytest.fixture
def lab(page):
    return Lab(page)


def table(lab):
    rows = lab.page.locator("#steps tbody tr").all()
    return [row.locator("th, td").all_text_contents() for row in rows]


def test_the_first_load_rolls_into_a_local_and_a_global_minimum_on_one_screen(lab):
    assert {"local minimum", "global minimum"} <= set(lab.texts)
    ends = sorted(run["points"][-1][0] for run in lab.runs)
    assert ends == pytest.approx([-4.48027, 0.66238], abs=1e-5)
    expect(lab.page.locator("#legend")).to_have_text("global minimumlocal minimummaximum")
    expect(lab.page.locator("#announcer")).to_contain_text("local minimum")
    assert lab.page.evaluate("() => document.documentElement.scrollHeight") == 720


def test_the_table_and_the_step_buttons_match_hand_calculation(lab):
    lab.open_example("parabola")
    assert table(lab)[:4] == [
        ["0", "2", "4", "4"],
        ["1", "1.6", "2.56", "3.2"],
        ["2", "1.28", "1.6384", "2.56"],
        ["3", "1.024", "1.04858", "2.048"],
    ]
    lab.press("Back to the start")
    lab.press("Step forward")
    expect(lab.page.locator("#ball-story")).to_contain_text("step 1 the ball is at 1.6,")
    assert "slope 3.2" in lab.texts
    lab.fill("Step", "10")
    expect(lab.page.locator("#steps [aria-current]")).to_contain_text("0.214748")


def test_a_rate_past_the_stable_one_cycles_and_then_diverges(lab):
    lab.open_example("parabola")
    expect(lab.page.locator("#rate-limit")).to_have_text("limit 1")
    lab.fill("Learning rate η", "1")
    assert "never settles" in lab.texts
    lab.fill("Learning rate η", "1,1")
    assert "diverged" in lab.texts


def test_a_click_drops_a_ball_and_a_drag_moves_its_path(lab):
    lab.open("x^2 + 2y^4", domain=SQUARE, learning_rate=0.1)
    lab.click((3, -1))
    assert lab.runs[0]["points"][:2] == [[3, -1], pytest.approx([2.4, -0.2])]
    assert "∇f = (6, −8)" in lab.texts
    lab.drag((3, -1), (-2, 1))
    assert [run["points"][1] for run in lab.runs] == [pytest.approx([-1.6, 0.2])]
    lab.page.mouse.dblclick(*lab.pixel((-2, 1)))
    assert lab.scene["balls"] == []


def test_the_overlay_agrees_with_plotly_and_has_equal_scales(lab):
    lab.open("x^2 + y^2", domain=[[-4, 4], [-2, 2]])
    (left, top), (right, bottom) = lab.pixel((-4, 2)), lab.pixel((4, -2))
    level = lab.run("async () => (await load('landscape.js')).view.value.reply.levels[11]")
    (west, north), (east, south) = (lab.pixel((s * level**0.5, -s * level**0.5)) for s in (-1, 1))
    circle = lab.page.locator("#stage .contourlevel").nth(11).bounding_box()
    assert list(circle.values()) == pytest.approx([west, north, east - west, south - north], abs=3)
    assert right - left == pytest.approx(2 * (bottom - top), abs=2)


def test_the_keyboard_moves_and_removes_a_ball(lab):
    lab.open("x^2 + y^2", [[1, 1]], domain=SQUARE)
    lab.page.get_by_role("button", name="Ball 1, starting at (1, 1)").press("ArrowRight")
    x, y = lab.scene["balls"][0]["start"]
    assert 1 < x < 1.3
    assert y == 1
    lab.page.keyboard.press("Delete")
    assert lab.scene["balls"] == []


def test_play_advances_and_pause_holds(page):
    lab = Lab(page, motion=True)
    lab.press("Back to the start")
    lab.fill("Learning rate η", "0.00001")
    lab.fill("Steps", "20000")
    lab.press("Play")
    counter = page.locator("#step-counter")
    expect(counter).not_to_contain_text("step 0 ")
    lab.press("Pause")
    held = counter.text_content()
    lab.settle()
    assert counter.text_content() == held != "step 20000 of 20000"


def test_zoom_and_pan_recompute_the_landscape(lab):
    lab.open("x^2 + y^2", domain=SQUARE)
    lab.drag((0, 0), (2, 0))
    assert lab.scene["domain"] == [pytest.approx([-6, 2], abs=0.05), pytest.approx([-4, 4])]
    assert lab.scene["balls"] == []
    lab.page.mouse.wheel(0, -400)
    lab.settle()
    drawn = lab.run("async () => (await load('landscape.js')).view.value.ranges")
    assert drawn == [pytest.approx([-3, 1], abs=0.05), pytest.approx([-2, 2], abs=0.05)]


def test_a_bound_moves_the_minimum_to_the_edge(lab):
    lab.open("(x + 1)^2", [[2]], domain=[[-3, 3]], learning_rate=0.1)
    lab.page.get_by_text("Bounds", exact=True).click()
    lab.fill("Lower bound on x", "0")
    assert lab.runs[0]["points"][-1] == [0]
    expect(lab.page.locator("#legend")).to_have_text("global minimumwithin the bounds")


def test_noise_follows_the_seed(lab):
    lab.page.get_by_text("Randomness", exact=True).click()
    lab.fill("Gradient noise σ", "5")
    first = lab.runs[0]["points"]
    lab.fill("Seed", "7")
    assert lab.runs[0]["points"] != first
    lab.fill("Seed", "0")
    assert lab.runs[0]["points"] == first


def test_every_optimizer_runs_whatever_was_set_before(lab, client):
    lab.open("x^2 + 3y^2", [[1, 1]], domain=SQUARE, steps=20, noise=1, bounds=[[0, 2], [0, 2]])
    for optimizer in client.get("/optimizers").json()["optimizers"]:
        lab.choose("Optimizer", optimizer["name"])
        assert lab.runs[0]["reply"]["settings"]["optimizer"] == optimizer["name"]


def test_a_crowd_ends_where_single_runs_do(lab, client):
    starts = [[k / 10, 1] for k in range(20)]
    settings = {"learning_rate": 0.1, "steps": 30, "noise": 1}
    lab.open("x^2 + y^2", starts, domain=SQUARE, **settings)
    alone = {"function": "x^2 + y^2", "start": starts[13], "ball": 13} | settings
    assert not lab.runs[13]["detailed"]
    end = client.post("/trajectory", json=alone).json()["points"][-1]
    assert lab.runs[13]["points"][-1] == pytest.approx(end)


def test_a_start_with_no_value_is_explained_and_spares_the_other_ball(lab):
    lab.open("x log(x)", [[-0.5], [2]], domain=[[-1, 3]])
    expect(lab.page.locator("#ball-story .bad")).to_contain_text("no value")
    assert lab.runs[1]["points"][-1] == pytest.approx([0.36788], abs=1e-4)


def test_three_variables_show_as_a_labelled_slice(lab):
    lab.open("x^2 + y^2 + z^2", [[1, 2, 3]], domain=[[-4, 4]] * 3)
    expect(lab.page.locator("#slice")).to_contain_text("A slice of 3 variables, at z = 0.")
    lab.choose("up", "2")
    lab.drag((1, 3), (-2, -1))
    assert lab.scene["balls"][0]["start"] == [-2, 2, -1]
    lab.press("Back to the start")
    lab.press("Through the ball")
    expect(lab.page.locator("#slice")).to_contain_text("at y = 2.")


def test_a_phone_fits_the_page_and_a_tap_drops_a_ball(open_page):
    lab = Lab(open_page(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True))
    lab.page.touchscreen.tap(*lab.pixel((-3, 50)))
    assert lab.scene["balls"][-1]["start"] == pytest.approx([-3], abs=0.1)
    assert lab.page.evaluate("() => document.documentElement.scrollWidth") == 390
