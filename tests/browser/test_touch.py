import pytest

from tests.browser.data_driving import DataLab

CORNERS = {"x": [0, 4, 0, 4, 1], "y": [0, 0, 4, 4, 2], "z": [0, 1, 0, 1, 1]}
WINDOW = [[-2, 2], [-2, 2]]


@pytest.fixture(scope="module")
def phone(open_lasting_page):
    size = {"width": 390, "height": 700}
    return DataLab(open_lasting_page(viewport=size, has_touch=True, is_mobile=True))


@pytest.fixture
def lab(phone):
    phone.restore({"function": "x^2 + y^2", "domain": WINDOW, "balls": [{"start": [1, 1]}]})
    phone.page.evaluate("scrollTo(0, 0)")
    return phone


def swipe(lab, *fingers):
    """Moves each finger between its two pixels, through the browser's own gesture handling."""
    session = lab.page.context.new_cdp_session(lab.page)
    for step in [*range(7), 6]:
        points = [
            {"id": finger, "x": x + (to_x - x) * step / 6, "y": y + (to_y - y) * step / 6}
            for finger, ((x, y), (to_x, to_y)) in enumerate(fingers)
        ]
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    # A finger that rests before it lifts leaves the page with no momentum.
    lab.page.wait_for_timeout(150)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    lab.settle()


def test_a_ball_and_a_chords_end_are_dragged_while_the_page_holds_still(lab):
    swipe(lab, (lab.pixel([1, 1]), lab.pixel([1, 1.8])))
    assert lab.scene["balls"][0]["start"] == pytest.approx([1, 1.8], abs=0.05)
    lab.update(panel="convexity", chord={"a": [-1, -1], "b": [1, 0]})
    swipe(lab, (lab.pixel([-1, -1]), lab.pixel([-1, 1])))
    assert lab.scene["chord"]["a"] == pytest.approx([-1, 1], abs=0.05)
    assert lab.page.evaluate("scrollY") == 0


def test_a_data_point_is_dragged(lab):
    columns = [{"name": name, "kind": "number", "values": row} for name, row in CORNERS.items()]
    lab.show({"columns": columns}, data_label="z", data_features=["x", "y"])
    lab.page.locator("#data-scatter").scroll_into_view_if_needed()
    swipe(lab, (lab.data_pixel([1, 2]), lab.data_pixel([2, 3.5])))
    assert lab.scene["function"]["features"][4] == pytest.approx([2, 3.5], abs=0.15)


def test_two_fingers_zoom_the_picture_and_not_the_page(lab):
    swipe(lab, *[(lab.pixel([-1, y]), lab.pixel([-1, 2 * y])) for y in (-0.8, 0.8)])
    assert [high - low for low, high in lab.scene["domain"]] == pytest.approx([2, 2], rel=0.15)
    assert lab.page.evaluate("[scrollY, visualViewport.scale]") == [0, 1]


def test_one_finger_scrolls_the_page_upward_and_pans_the_picture_sideways(lab):
    swipe(lab, (lab.pixel([-1, -1.5]), lab.pixel([-1, 1.5])))
    assert lab.page.evaluate("scrollY") > 100
    assert (lab.scene["domain"], len(lab.scene["balls"])) == (WINDOW, 1)
    swipe(lab, (lab.pixel([-1, -1]), lab.pixel([0, -1])))
    assert lab.scene["domain"][0] == pytest.approx([-3, 1], abs=0.2)


def test_the_stage_stays_in_sight_of_a_slider(lab):
    lab.page.get_by_label("Steps slider").filter(visible=True).tap()
    assert lab.page.evaluate("scrollY") > 100
    assert lab.page.locator("#stage").bounding_box()["y"] >= 0
