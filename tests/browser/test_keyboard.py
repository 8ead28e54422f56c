import pytest
from playwright.sync_api import expect

from tests.browser.driving import Lab

_FOCUSED = """() => {
    const { ariaLabel, labels, textContent, tagName } = document.activeElement;
    return tagName === "BODY" ? "" : (ariaLabel ?? labels?.[0]?.textContent ?? textContent);
}"""
_LISTEN = """() => {
    window.heard = [];
    const region = document.querySelector("#announcer");
    const hear = () => heard.push(...[...region.children].map((line) => line.textContent));
    new MutationObserver(hear).observe(region, { childList: true });
}"""
POINTER = "Pointer on: The function's landscape"


class KeyboardLab(Lab):
    @property
    def focused(self):
        return self.page.evaluate(_FOCUSED)

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def tab_to(self, name, key="Tab"):
        for _ in range(80):
            if self.focused.startswith(name):
                return
            self.page.keyboard.press(key)
        pytest.fail(f"Tab never reaches {name}")

    def open_tab(self, title):
        self.tab_to("Skip to the controls")
        self.keys("Enter")
        while self.focused != title:
            self.keys("ArrowRight")


@pytest.fixture(scope="module")
def lasting_lab(open_lasting_page):
    return KeyboardLab(open_lasting_page())


@pytest.fixture
def lab(lasting_lab):
    bowl = {"function": "x^2 + y^2", "domain": [[-2, 2], [-2, 2]], "learning_rate": 0.25}
    lasting_lab.restore(bowl | {"balls": [{"start": [1, 1]}], "basin_side": 48, "steps": 40})
    return lasting_lab


def test_a_formula_is_typed_without_setting_off_a_shortcut(lab):
    lab.tab_to("Function")
    lab.keys("Control+a")
    lab.page.keyboard.type("sqrt(1.5 + x^2) + tanh(x)")
    lab.settle()
    assert lab.scene["function"] == "sqrt(1.5 + x^2) + tanh(x)"
    assert (lab.scene["panel"], lab.scene["answers"]) == ("descend", True)
    expect(lab.page.locator("dialog[open], [data-theme]")).to_have_count(0)


def test_a_ball_is_dropped_moved_and_removed(lab):
    lab.tab_to(POINTER)
    lab.keys("Shift+ArrowLeft", "Enter")
    x, y = lab.scene["balls"][1]["start"]
    assert -1 < x < 0
    assert y == 0
    lab.tab_to("Ball 2")
    lab.keys("ArrowUp")
    assert lab.scene["balls"][1]["start"][1] > 0
    lab.keys("Delete")
    assert [ball["start"] for ball in lab.scene["balls"]] == [[1, 1]]
    assert lab.focused == POINTER


def test_a_button_that_goes_away_passes_the_focus_on(lab):
    lab.tab_to("Clear")
    lab.keys("Enter")
    assert (lab.scene["balls"], lab.focused) == ([], "Add a ball")


def test_the_pointer_zooms_and_pans_at_an_edge(lab):
    lab.tab_to(POINTER)
    lab.keys("+")
    assert [high - low for low, high in lab.scene["domain"]] == pytest.approx([2.5, 2.5])
    lab.keys(*["Shift+ArrowUp"] * 9)
    low, high = lab.scene["domain"][1]
    assert low > -1
    assert high - low == pytest.approx(2.5)


def test_a_chords_end_is_moved(lab):
    lab.open_tab("Convexity")
    lab.tab_to("Chord end b", "Shift+Tab")
    lab.keys("ArrowLeft")
    before = lab.scene["chord"]
    lab.keys("Shift+ArrowLeft")
    assert lab.scene["chord"]["a"] == before["a"]
    assert lab.scene["chord"]["b"][0] < before["b"][0]


def test_every_experiment_is_switched_on_and_its_result_is_said(lab):
    lab.open_tab("Many balls")
    expect(lab.page.locator("#announcer")).to_contain_text("Of 1,000 balls")
    said = {
        "Basin map": "Of 2,304 starts",
        "Escape odds": "with no noise",
        "Learning-rate sweep": "The largest that converges is 0.9",
        "Race": "Momentum",
        "Rain": "Of 1,000 balls",
    }
    for title, words in said.items():
        lab.tab_to(title)
        lab.keys("Space")
        expect(lab.page.locator("#announcer")).to_contain_text(words)


def test_a_run_is_announced_once_as_it_ends(lab):
    lab.page.evaluate(_LISTEN)
    lab.tab_to("Ball 1")
    lab.keys("Shift+ArrowLeft", "Space")
    expect(lab.page.locator("#ball-story")).to_contain_text("Rolling")
    lab.page.evaluate("heard.length = 0")
    lab.page.wait_for_function("() => heard.some((line) => line.includes('settled'))")
    heard = [line for line in lab.page.evaluate("heard") if line.startswith("Ball 1.")]
    assert heard == [lab.page.locator("#ball-story").inner_text()]


def test_single_keys_can_be_switched_off(lab):
    for panel in ("descend", "convexity"):
        lab.tab_to("Keyboard shortcuts")
        lab.keys("Enter")
        lab.tab_to("Use letters")
        lab.keys("Space", "Escape", "2")
        assert lab.focused == "Keyboard shortcuts"
        assert lab.scene["panel"] == panel
