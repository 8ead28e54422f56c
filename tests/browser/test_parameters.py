import pytest
from playwright.sync_api import expect

from tests.browser.driving import Lab

HEIGHTS = "async () => (await load('landscape.js')).view.value.heightRange"


def type_end(lab, label, text):
    box = lab.page.get_by_label(label, exact=True)
    box.clear()
    box.press_sequentially(text)
    box.press("Enter")
    lab.settle()
    return box


def test_a_free_name_gets_a_slider_that_the_run_follows(page):
    lab = Lab(page)
    expect(page.locator("#parameters")).to_be_hidden()
    lab.fill("Function", "f(x, y) = x^2 + a y^2")
    lab.update(balls=[{"start": [1, 1]}], learning_rate=0.1)
    lab.fill("Parameter a", "3")
    assert lab.runs[0]["points"][1] == pytest.approx([0.8, 0.4])
    page.get_by_label("Parameter a slider").press("ArrowRight")
    assert lab.scene["parameters"] == {"a": 3.05}

    lab.fill("Function", "f(x, y) = 2x^2 + a y^2 + b x")
    assert lab.scene["parameters"] == {"a": 3.05, "b": 1}
    lab.fill("Function", "x^2")
    expect(page.locator("#parameters")).to_be_hidden()


def test_an_overtaken_picture_does_not_sit_out_its_pause(page):
    finished = Lab(page).run("""async () => {
        const { channel } = await load("api.js");
        let runs = 0;
        return new Promise((resolve) => {
            const run = channel(async (ask) => {
                if (++runs > 1) return resolve(runs);
                run();
                await ask.pause(0);
                resolve(runs);
            });
            run();
        });
    }""")
    assert finished == 2


def test_the_range_can_be_edited_and_always_holds_the_value(page):
    lab = Lab(page)
    lab.open("a x^2", parameters={"a": 3})
    type_end(lab, "Greatest a", "10")
    assert (lab.scene["parameters"], lab.scene["parameter_ranges"]) == ({"a": 3}, {"a": [-5, 10]})
    type_end(lab, "Least a", "4")
    assert lab.scene["parameters"] == {"a": 4}
    expect(type_end(lab, "Least a", "12")).to_have_value("4")
    expect(page.locator("#notices")).to_contain_text("must be less")
    lab.fill("Parameter a", "50")
    assert lab.scene["parameter_ranges"] == {"a": [4, 50]}


def test_the_upright_axis_lets_a_parameter_show(page):
    lab = Lab(page)
    lab.open("f(x) = a x^2", domain=[[-1, 1]], parameters={"a": 4})
    for value, top in [("2", 4), ("8", 8), ("0.1", 0.1)]:
        lab.fill("Parameter a", value)
        assert lab.run(HEIGHTS) == pytest.approx([0, top], abs=1e-4)
