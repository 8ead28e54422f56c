"""The map, and the ways to look at it."""

import pytest
from playwright.sync_api import expect

from tests.browser import screens
from tests.browser.driving import Lab
from tests.browser.lesson_driving import go_to, link_of

SQUARE = [[-2, 2], [-2, 2]]
_HIDDEN = """async (places) => {
    const frame = (await load("stage.js")).stage.frame.value;
    return places.map((at) => frame.hides(frame.toPixel(at)));
}"""
_LIGHTNESS = """async () => {
    const { mapColour } = await load("picture/terrain.js");
    const shades = Array.from({ length: 18 }, (_, k) => mapColour(k / 17));
    return shades.map(([red, green, blue]) => 0.21 * red + 0.72 * green + 0.07 * blue);
}"""


@pytest.fixture(scope="module")
def shared(open_lasting_page):
    return Lab(open_lasting_page())


@pytest.fixture
def lab(shared):
    shared.restore({"function": "x^2 + 3y^2", "domain": SQUARE, "balls": [{"start": [1, 1]}]})
    return shared


def test_the_pointer_shows_the_value_and_the_gradient_unless_answers_are_hidden(lab):
    lab.page.mouse.move(*lab.pixel((-1, 0.5)))
    expect(lab.page.locator("#probe dd")).to_have_text(["(−1, 0.5)", "1.75", "(−2, 3)"])
    lab.update(answers=False)
    expect(lab.page.locator("#probe")).to_be_hidden()


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_higher_ground_is_always_lighter(lab, theme):
    lab.page.emulate_media(color_scheme=theme)
    lab.settle()
    lightness = lab.run(_LIGHTNESS)
    assert lightness == sorted(set(lightness))


def test_a_picture_is_enlarged_alone_and_its_window_stays(lab):
    page = lab.page
    for own, other in [("#stage", "#loss-figure"), ("#loss-figure", "#stage")]:
        page.locator(own).get_by_role("button", name="Enlarge").click()
        lab.settle()
        assert page.locator(own).bounding_box()["width"] > 1200
        expect(page.locator(other)).to_be_hidden()
        page.keyboard.press("Escape")
        expect(page.locator(other)).to_be_visible()
    assert lab.scene["domain"] == SQUARE


def test_the_formula_is_typeset_until_it_is_clicked(lab):
    expect(lab.page.locator("#typeset msup")).to_have_count(2)
    expect(lab.page.locator("#typeset")).to_be_visible()
    lab.page.locator("#formula").click()
    expect(lab.page.locator("#typeset")).to_be_hidden()
    lab.page.locator("#formula").blur()


def test_a_hill_hides_what_is_behind_it_and_inside_it(lab):
    camera = {"turn": 0, "tilt": 10}
    lab.open("exp(-4y^2) + 0 x", domain=SQUARE, surface=True, camera=camera)
    front, behind, inside, above = [0, -0.8], [0, 0.8], [0, 0, 0.5], [0, 0.1, 1.2]
    assert lab.run(_HIDDEN, [front, behind, inside, above]) == [False, True, True, False]


def test_the_first_camera_looks_into_the_valley(lab):
    # A wall stands between the usual viewpoint and the well.
    lab.open("3exp(-4(y+1)^2) - exp(-x^2 - (y+0.2)^2)", domain=SQUARE, surface=True)
    assert lab.run(_HIDDEN, [[0, 0.2]]) == [False]
    lab.update(camera={"turn": 25, "tilt": 20})
    assert lab.run(_HIDDEN, [[0, 0.2]]) == [True]


@pytest.mark.parametrize(
    ("tab", "shown"), [("Many balls", "#rain-figure"), ("Data", "#data-scatter")]
)
def test_a_panel_opens_on_a_demonstration_that_costs_the_scene_nothing(lab, tab, shown):
    before = lab.saved
    lab.press(tab, "tab")
    expect(lab.page.locator(shown)).to_be_visible()
    lab.press("Descend", "tab")
    assert lab.saved == before
    lab.press(tab, "tab")
    lab.dispatch("changeSettings", {"learning_rate": 0.02})
    lab.press("Descend", "tab")
    expect(lab.page.locator(shown)).to_be_visible()


def test_each_example_has_a_picture(lab):
    lab.press("Examples")
    drawn = """() => {
        const all = [...document.querySelectorAll("[data-example] canvas")];
        const inked = (canvas) =>
            canvas.getContext("2d").getImageData(0, 0, 280, 180).data.some(Boolean);
        // Two examples may share a function.
        const distinct = new Set(all.map((canvas) => canvas.toDataURL())).size;
        return all.every(inked) && distinct >= all.length - 2;
    }"""
    lab.page.wait_for_function(drawn, polling=500, timeout=60_000)
    lab.press("Himmelblau")
    assert lab.scene["example"] == "himmelblau"


def test_a_phone_has_the_rate_on_its_first_screen_and_every_tool_in_reach(open_page):
    lab = Lab(open_page(**screens.device("phone")))
    expect(lab.page.get_by_label("Learning rate η slider").first).to_be_in_viewport(ratio=1)
    lab.press("More tools")
    lab.press("Hide the answers")
    assert lab.scene["answers"] is False


def test_a_link_to_a_question_opens_on_a_phone_with_the_question_in_sight(lab, open_page):
    go_to(lab, "log-loss", 2)
    phone = Lab(open_page(**screens.device("phone")), link_of(lab)).page
    for part in ("#stage", "#data-scatter", "#lesson-body > h2", "#lesson-question"):
        expect(phone.locator(part)).to_be_in_viewport(ratio=0.99)
