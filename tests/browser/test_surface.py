import pytest
from playwright.sync_api import expect

from tests.browser.driving import Lab

WINDOW = [[-2, 2], [-1, 1]]
PLOT = "document.querySelector('#stage .plot')"

# Where Plotly's own matrices put a point, to hold against where the layers paint it.
PLOTLY_PIXEL = f"""(at) => {{
    const {{ glplot, dataScale }} = {PLOT}._fullLayout.scene._scene;
    glplot.redraw();
    const times = (v, m) => v.map((_, i) => v.reduce((sum, x, k) => sum + x * m[4 * k + i], 0));
    const {{ model, view, projection }} = glplot.cameraParams;
    const scaled = [...at.map((value, k) => value * dataScale[k]), 1];
    const [x, y, , w] = [model, view, projection].reduce(times, scaled);
    const {{ left, top, width, height }} = glplot.canvas.getBoundingClientRect();
    return [left + (width * (1 + x / w)) / 2, top + (height * (1 - y / w)) / 2];
}}"""


def drawn(page):
    return page.evaluate(f"() => {PLOT}.data[0].type")


@pytest.fixture
def lab(page):
    lab = Lab(page)
    lab.open("x^2 + y^2", [[1, 0.5]], domain=WINDOW)
    return lab


def test_the_surface_keeps_its_camera_and_the_layers_stay_on_it(lab):
    lab.press("3-D", "switch")
    assert drawn(lab.page) == "surface"
    assert "global minimum" in lab.texts
    lab.drag((-1, 0), (-0.5, 0.5))
    lab.press("Look from higher")
    turned = lab.scene["camera"]
    assert turned["turn"] < 25
    assert lab.scene["domain"] == WINDOW

    lab.open("x*y + 10", domain=[[0, 3], [1, 2]])
    assert lab.scene["camera"] == turned
    for x, y in [(0, 1), (3, 2), (2, 1.25)]:
        theirs = lab.page.evaluate(PLOTLY_PIXEL, [x, y, x * y + 10])
        assert lab.pixel((x, y)) == pytest.approx(theirs, abs=1.5)

    lab.press("3-D", "switch")
    assert drawn(lab.page) == "contour"


def test_balls_are_dropped_and_moved_on_the_surface(lab):
    lab.update(surface=True, camera={"turn": 170, "tilt": 60})
    lab.drag((1, 0.5), (0.5, -0.5))
    lab.click((-1, 0))
    dragged, dropped = (ball["start"] for ball in lab.scene["balls"])
    assert dragged == pytest.approx([0.5, -0.5], abs=0.04)
    assert dropped == pytest.approx([-1, 0], abs=0.04)

    lab.page.locator("[data-handle=ball-1]").press("ArrowRight")
    x, y = lab.scene["balls"][1]["start"]
    assert x > dropped[0]
    assert y == dropped[1]

    lab.update(gradient_field=True)
    expect(lab.page.locator("#surface-note")).to_contain_text("the downhill arrows")


def test_without_webgl_the_contours_stay_and_a_note_says_why(page):
    page.add_init_script("""
        const { getContext } = HTMLCanvasElement.prototype;
        HTMLCanvasElement.prototype.getContext = function (kind, options) {
            return kind.includes("webgl") ? null : getContext.call(this, kind, options);
        };""")
    lab = Lab(page)
    expect(page.get_by_role("switch", name="3-D")).to_be_hidden()
    lab.open("x^2 + y^2", domain=WINDOW)
    lab.press("3-D", "switch")
    assert drawn(page) == "contour"
    expect(page.locator("#surface-note")).to_contain_text("no WebGL")
