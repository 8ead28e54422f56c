import pytest
from playwright.sync_api import expect

from tests.browser.driving import Lab


@pytest.fixture(scope="module")
def lasting_lab(open_lasting_page):
    return Lab(open_lasting_page())


@pytest.fixture
def lab(lasting_lab):
    lasting_lab.open("two_wells", panel="convexity", answers=True)
    return lasting_lab


def headline(lab):
    return lab.page.locator("#verdict-headline")


def facts(lab):
    names, values = (
        lab.page.locator(f"#convexity-verdict {tag}").all_text_contents() for tag in ("dt", "dd")
    )
    return dict(zip(names, values, strict=True))


def test_each_verdict_has_its_own_headline(lab):
    for function, words in {
        "x^2": "✓ Convex, strongly so here",
        "x^4": "✓ Convex, strictly so here",
        "abs(x)": "✓ Convex",
        "2x": "✓ Convex, and linear here",
        "-x^2": "✗ Not convex: concave here",
        "x^3": "✗ Not convex",
        "-log(x)": "✓ Convex, strongly so here",
        "(x + 2)^3": "✗ Convex here, not everywhere",
        "x^2 - |x - 7|/1e30": "✓ Convex in this window",
        "x^2 - |x - 0.3|/1e30": "? Undecided",
    }.items():
        lab.open(function, domain=[[-1, 1]])
        expect(headline(lab)).to_have_text(words)


def test_bounds_are_rounded_to_the_side_on_which_they_hold(lab):
    lab.open("x^2/3 + 2y^2/3", domain=[[-1, 1], [-1, 1]])
    assert facts(lab)["Curvature at least"] == "0.666"
    assert facts(lab)["Curvature at most, L"] == "1.34"
    lab.open("3x^2", domain=[[-1, 1]])
    assert facts(lab)["Safe rate 1/L"] == "0.166"
    assert facts(lab)["Stable below 2/L"] == "0.333"


def test_the_proof_is_folded_away(lab):
    lab.open("abs(x) + exp(x)", domain=[[-1, 1]])
    last = lab.page.locator("#convexity-verdict li").last
    expect(last).to_be_hidden()
    lab.page.get_by_text("The proof, step by step").click()
    expect(last).to_be_visible()
    expect(last).to_contain_text("f is convex")


@pytest.mark.parametrize("motion", ["reduce", "no-preference"])
def test_one_click_moves_the_chord_to_one_that_fails(lab, motion):
    lab.open("x^3", domain=[[-1, 4]], chord={"a": [1], "b": [2]}, tangent=True)
    lab.page.emulate_media(reduced_motion=motion)
    witness = lab.run("async () => (await load('verdict.js')).verdict.value.witness")
    lab.press("Show a chord that fails")
    a, b, share = witness["a"][0], witness["b"][0], witness["lambda"]
    ends = f"a = {a:g}, b = {b:g}.".replace("-", "−")
    expect(lab.page.get_by_text("Drag the ends")).to_contain_text(ends)
    expect(lab.page.locator("#inequality-verdict")).to_have_text("✗ fails")
    assert lab.scene["lambda"] == share
    assert (share * a + (1 - share) * b) ** 3 > share * a**3 + (1 - share) * b**3


def test_a_chord_that_fails_outside_the_window_is_brought_into_view(lab):
    lab.open("x^3", domain=[[1, 2]])
    lab.press("Show a chord that fails")
    expect(lab.page.locator("#inequality-verdict")).to_have_text("✗ fails")
    expect(headline(lab)).to_have_text("✗ Not convex")
    assert lab.scene["domain"][0][0] < lab.scene["chord"]["a"][0] < 0


def test_the_verdict_and_the_first_chord_keep_within_the_bounds(lab):
    lab.open("x^2/y", domain=[[-2, 2], [-2, 2]], bounds=[[None, None], [0.1, None]])
    expect(headline(lab)).to_have_text("✓ Convex within the bounds")
    expect(lab.page.locator("#inequality-verdict")).to_have_text("✓ holds")
    lab.update(chord={"a": [-1, -1], "b": [1, -1]})
    expect(lab.page.locator("#chord-story")).to_contain_text("outside the bounds")


def test_the_hatching_lies_where_the_function_curves_down(lab):
    lab.open("x^3 + y^2", domain=[[-1, 1], [-1, 1]])
    xs = lab.run("""async () => {
        const { stage } = await load("stage.js");
        const xs = [];
        const path = (pixels, { stroke }) => stroke === "violet" &&
            xs.push(...pixels.map((pixel) => stage.frame.value.toData(pixel)[0]));
        stage.paint({ path, circles() {}, text() {}, clip: (_, draw) => draw() });
        return xs.filter(Number.isFinite);
    }""")
    assert (min(xs), max(xs)) == pytest.approx((-1, 0), abs=0.03)


def test_hidden_answers_hide_the_verdict_and_the_shading(lab):
    assert "curves down" in lab.texts
    lab.update(answers=False)
    assert lab.page.locator("#convexity-verdict").inner_text() == "Is f convex on this window?"
    assert "curves down" not in lab.texts


def test_the_picture_does_not_wait_and_the_old_verdict_does_not_linger(page):
    lab = Lab(page)
    lab.press("Convexity", "tab")
    held = []
    lab.page.route("**/convexity", lambda route: held.append(route))
    with lab.page.expect_request("**/convexity"):
        lab.page.get_by_label("Function", exact=True).fill("x^2")
    expect(lab.page.locator("#inequality-verdict")).to_have_text("✓ holds")
    assert lab.page.locator("#convexity-verdict").inner_text() == "Looking for a proof…"
    held[0].continue_()
    expect(headline(lab)).to_have_text("✓ Convex, strongly so here")
