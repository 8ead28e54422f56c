"""What a class does most, in Firefox and in WebKit, over plain http."""

import base64
import io

import numpy as np
import pytest
import zxingcpp
from PIL import Image
from selenium.webdriver import Keys

from tests.browser.engines.driving import CLASSROOM
from tests.browser.test_layout import FAULTS

# Selenium's WebKitGTK class warns about a call of its own.
pytestmark = pytest.mark.filterwarnings("ignore:setting remote_server_addr:DeprecationWarning")

BOWL = {
    "function": "x^2 + y^2",
    "domain": [[-2, 2], [-2, 2]],
    "balls": [{"start": [1, 1]}],
    "learning_rate": 0.25,
    "steps": 3,
}

_EXPORT = """async ([module, name]) => {
    const reader = new FileReader();
    const { stage } = await load("stage.js");
    reader.readAsDataURL(await (await load(`exports/${module}.js`))[name](stage));
    await new Promise((done) => (reader.onload = done));
    return reader.result.split(",").at(-1);
}"""


def coloured_share(image):
    """A map that failed is black, white or grey."""
    return np.mean(np.ptp(np.asarray(image.convert("RGB")), axis=2) > 25)


def share(lab, item):
    lab.press("Share")
    lab.press(item)


def copied(lab, action):
    """What `action` copies. A browser that tires of waiting for the text takes a second click."""
    lab.run("""() => {
        window.toasted = false;
        const watcher = new MutationObserver(() => (window.toasted ||= !!toast.textContent));
        watcher.observe(toast, { childList: true });
    }""")
    action()
    lab.wait_for("() => toasted || document.querySelector('.copy-box')")
    clicks = 1 if lab.run("() => toasted") else 2
    if clicks == 2:
        lab.press("Copy")
        lab.press("Close")
    return lab.paste(), clicks


def test_a_typed_formula_is_drawn_and_its_balls_follow_the_mouse(lab):
    assert lab.run("() => isSecureContext") is False
    lab.restore(BOWL)
    lab.find("#formula-bar").click()
    lab.control("a")
    lab.keys("x^2 + 2y^2" + Keys.ENTER)
    assert lab.scene["function"] == "x^2 + 2y^2"
    lab.drag(lab.scene["balls"][0]["start"], (-1, 0.5))
    lab.click((1, -1))
    dragged, dropped = (run["points"] for run in lab.runs)
    assert dragged[:2] == pytest.approx(np.array([[-1, 0.5], [-0.5, 0]]), abs=0.05)
    assert dropped[0] == pytest.approx([1, -1], abs=0.05)
    assert "global minimum" in lab.text("#legend")
    assert coloured_share(lab.photograph("#stage")) > 0.5
    assert lab.run("() => String(getSelection())") == ""


def test_a_chord_is_dragged_until_it_refutes_convexity(lab):
    lab.restore({"function": "x^3", "domain": [[-2, 2]]})
    lab.press("Convexity")
    lab.update(chord={"a": [-1.5], "b": [1.5]})
    lab.drag((1.5, 1.5**3), (-0.5, -(0.5**3)))
    assert lab.scene["chord"]["b"] == pytest.approx([-0.5], abs=0.05)
    assert "not convex" in lab.text("#panel-convexity").lower()


def test_the_surface_is_drawn_and_turned(lab):
    lab.restore(BOWL)
    lab.press("3-D")
    assert lab.run("() => document.querySelector('#stage .plot').data[0].type") == "surface"
    before = lab.scene["camera"]
    lab.drag((-1, 0), (0, -1))
    assert lab.scene["camera"] != before
    assert coloured_share(lab.photograph("#stage")) > 0.1


def test_a_file_is_trained_on_and_outlives_a_reload(lab, tmp_path):
    file = tmp_path / "marks.csv"
    file.write_text("hours,passed\n1,no\n2,no\n3,yes\n4,no\n5,yes\n6,yes\n")
    lab.press("Data")
    lab.press("Your file…")
    lab.find("#data-dialog [type=file]").send_keys(str(file))
    lab.press("Train")
    losses = lab.runs[0]["reply"]["values"]
    assert losses[-1] < losses[0]
    lab.await_address()
    lab.visit(lab.driver.current_url)
    assert lab.scene["data"]["columns"][0]["values"] == [1, 2, 3, 4, 5, 6]
    assert lab.runs[0]["reply"]["values"] == losses


def test_a_lesson_asks_and_answers(lab):
    lab.press("Lessons")
    lab.find("[data-lesson='learning-rate']").click()
    assert lab.text("#lesson-question")
    assert lab.scene["answers"] is False
    lab.find("button.choice").click()
    lab.settle()
    assert lab.scene["answers"] is True


def test_the_picture_and_the_run_are_exported(lab):
    lab.restore(BOWL)
    for module, name, moves in [("still", "pngFile", False), ("gif", "gifFile", True)]:
        image = Image.open(io.BytesIO(base64.b64decode(lab.run(_EXPORT, [module, name]))))
        assert coloured_share(image) > 0.3
        assert image.is_animated == moves


def test_a_copied_link_and_the_qr_code_open_the_scene(lab):
    lab.restore(BOWL)
    link, _ = copied(lab, lambda: share(lab, "Copy link"))
    assert link.startswith(f"{CLASSROOM}#")
    share(lab, "QR code for the room")
    lab.wait_for("() => document.querySelector('.poster img')?.complete")
    assert zxingcpp.read_barcode(lab.photograph(".poster img")).text == link
    lab.restore({"function": "x^4"})
    lab.visit(link)
    assert lab.runs[0]["points"][-1] == [0.125, 0.125]


def test_code_is_copied_however_long_the_server_takes_to_write_it(lab):
    lab.restore(BOWL | {"steps": 7})
    lab.run("""() => {
        const quick = window.fetch;
        window.fetch = (...all) => {
            window.fetch = quick;
            return new Promise((done) => setTimeout(done, 1200)).then(() => window.fetch(...all));
        };
    }""")
    code, _ = copied(lab, lambda: share(lab, "Copy as curl"))
    assert '"steps": 7' in code


def test_no_text_is_cut_and_no_label_is_covered(lab):
    for scene in [
        {"function": "(x^2 + y - 11)^2 + sqrt(1 + x^2) / 2", "explain": True},
        {"function": "x^4 - 3x^2 + x", "panel": "convexity"},
        BOWL | {"panel": "many", "experiment": "race"},
        {"data": {"name": "overlapping"}, "panel": "data"},
    ]:
        lab.restore(scene)
        assert lab.run(FAULTS) == [], scene


def test_on_the_lecturers_own_computer_one_click_always_copies(lab, server_url):
    lab.visit(server_url)
    lab.restore(BOWL | {"steps": 8})
    code, clicks = copied(lab, lambda: share(lab, "Copy as curl"))
    assert ('"steps": 8' in code, clicks) == (True, 1)
