from playwright.sync_api import expect

from tests.browser.driving import Lab
from tests.browser.lesson_driving import field, link_of


def open_maker(lab):
    lab.press("Lessons", "tab")
    lab.unfold("Make this scene a challenge")


def expect_state(lab, state):
    expect(lab.page.locator("#challenge")).to_have_attribute("data-state", state)


def test_a_challenge_judges_the_attempt_and_what_was_changed(page, open_page):
    lab = Lab(page)
    lab.open("x^4 + 7x^3 + 5x^2 - 17x + 3", [[2.5]], domain=[[-6, 3]], learning_rate=0.004)
    open_maker(lab)
    lab.fill("Step budget", "40")
    lab.press("Set the challenge")
    lab = Lab(open_page(), link_of(lab))
    box, verdict = lab.page.locator("#challenge"), lab.page.locator("#challenge-verdict")
    expect(box).to_contain_text("global minimum within 40 steps, changing only the learning rate")

    lab.update(learning_rate=0.015, domain=[[0, 3]])
    expect(verdict).to_have_text(
        "Not yet: the ball settles at a local minimum, and the window has a lower point."
    )
    expect(lab.page.locator(".zone-key")).to_be_hidden()
    lab.fill("Learning rate η", "0.022")
    expect(verdict).to_contain_text("Solved in")
    expect(lab.page.locator(".zone-key")).to_be_visible()
    for change, words in [
        ({"steps": 41}, "the number of steps"),
        ({"balls": [{"start": [-4]}]}, "the start"),
        ({"balls": [{"start": [2.5], "settings": {"optimizer": "newton"}}]}, "the optimizer"),
        ({"bounds": [[-6, 3]], "noise": 1}, "the noise and the bounds"),
    ]:
        lab.update(**change)
        expect(verdict).to_have_text(f"This does not count: you changed {words}.")
        lab.press("Put it back")
        expect(verdict).to_contain_text("Solved in")
    lab.open("x^2 + y^2", [[1, 1]])
    expect(verdict).to_contain_text("the function")
    lab.press("Put it back")
    expect(box).to_have_attribute("data-state", "unsolved")


def test_the_opening_scene_gives_only_a_challenge_that_can_be_won(page, open_page):
    lab = Lab(page)
    open_maker(lab)
    lab.press("Set the challenge")
    expect(page.locator("#challenge-search")).to_contain_text("can be won if the start may change")
    assert field(lab, "challenge") is None
    page.get_by_label("the start", exact=True).check()
    lab.press("Set the challenge")
    expect(page.locator("#challenge-finding")).to_contain_text("It can be won, with the start")
    expect_state(lab, "unsolved")
    lab.press("Show a solution")
    expect_state(lab, "solved")
    [ball] = field(lab, "balls")
    lab.press("Reset the scene")

    student = Lab(open_page(), link_of(lab))
    expect_state(student, "unsolved")
    expect(student.page.get_by_text("Show a solution")).to_be_hidden()
    expect(student.page.locator("#challenge-finding")).to_be_hidden()
    student.dispatch("addBall", ball["start"])
    expect_state(student, "solved")


def test_a_goal_out_of_reach_sets_no_challenge(page):
    lab = Lab(page)
    lab.open("x^2 + 1", [[2]])
    open_maker(lab)
    lab.choose("Goal", "below")
    lab.press("Set the challenge")
    expect(page.locator("#challenge-search")).to_contain_text("Neither this scene nor any of")
    assert field(lab, "challenge") is None


def test_newton_in_a_noisy_challenge_is_not_called_a_change_of_noise(page):
    lab = Lab(page)
    lab.open("x^2", [[2]], learning_rate=0.001, noise=0.1, steps=50)
    open_maker(lab)
    lab.choose("Goal", "below")
    lab.fill("f at most", "0.01")
    page.get_by_label("the optimizer and its settings").check()
    lab.press("Set the challenge")
    lab.choose("Optimizer", "newton")
    expect(page.locator("#challenge-verdict")).to_contain_text("cannot run with the noise")
    lab.press("Put it back")
    expect_state(lab, "unsolved")
    assert (field(lab, "optimizer"), field(lab, "noise")) == ("gd", 0.1)


def test_a_race_and_another_function_can_be_taken_back_on_the_users_own_table(page, open_page):
    lab = Lab(page)
    columns = {"x": [1, 2, 3, 4], "y": [2, 4, 5, 9], "mark": [7, 7, 8, 9]}
    table = [{"name": name, "kind": "number", "values": one} for name, one in columns.items()]
    picked = {"names": ["x"], "label": "y", "standardize": True}
    lab.dispatch("uploadTable", {"columns": table}, picked)
    open_maker(lab)
    lab.press("Set the challenge")
    for event in [("choose", {"experiment": "race"}), ("openFunction", {"function": "x^2"})]:
        lab.dispatch(*event)
        lab.dispatch("changeSettings", {"steps": 7})
        expect_state(lab, "tampered")
        lab.press("Put it back")
        expect_state(lab, "unsolved")
    assert len(field(lab, "data")["columns"]) == 3
    lab.press("Show a solution")
    expect_state(lab, "solved")
