import pytest
from playwright.sync_api import expect

from tests.browser.driving import Lab


@pytest.fixture(scope="module")
def lab(open_lasting_page):
    page = open_lasting_page()
    shared = Lab(page)
    page.get_by_role("switch", name="Solve by calculus").check()
    return shared


def kinds(lab):
    return lab.page.locator("#calculus .kind").all_text_contents()


def test_a_cubic_is_solved_in_closed_form(lab):
    lab.open("x^3 - 3x^2 - 6x", domain=[[-2, 4]])
    assert kinds(lab) == ["maximum", "local minimum"]
    lowest = lab.page.locator("#calculus .lowest")
    expect(lowest.locator(".exact").first).to_have_text("1+3")
    expect(lowest.locator(".exact").first.locator("msqrt")).to_have_text("3")
    expect(lowest).to_contain_text("≈ 2.732")
    expect(lowest).to_contain_text("f″ = 10.39 > 0")
    expect(lab.page.locator("#calculus-status")).to_have_text("✓ proved complete here")
    assert {"A", "B"} <= set(lab.texts)

    lab.update(answers=False)
    expect(lowest).to_be_hidden()
    assert "A" not in lab.texts
    lab.update(answers=True)


def test_two_variables_show_the_hessian(lab):
    lab.open("x^2 + 3x*y + y^2", domain=[[-1, 1], [-1, 1]])
    assert kinds(lab) == ["saddle"]
    assert lab.page.locator("#calculus .matrix span").all_text_contents() == ["2", "3", "3", "2"]
    expect(lab.page.locator("#calculus")).to_contain_text("det H = −5 < 0")


def test_awkward_points_are_named_for_what_they_are(lab):
    lab.open("abs(x) + 2x", domain=[[-1, 1]])
    assert kinds(lab) == ["corner"]
    lab.open("(x + y)^2", domain=[[-1, 1], [-1, 1]])
    expect(lab.page.locator("#calculus-status")).to_have_text("list not proved complete")
    expect(lab.page.locator("#calculus")).to_contain_text("a whole line")


def test_global_means_within_the_bounds(lab):
    lab.open("two_wells", domain=[[-6, 2]])
    lab.update(bounds=[[0, None]])
    assert kinds(lab) == ["global minimum"]
    lab.update(bounds=[[10, None]])
    expect(lab.page.locator("#calculus")).to_contain_text("The bounds leave nothing")
