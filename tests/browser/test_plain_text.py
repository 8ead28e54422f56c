"""Markup in names, on the screens that the tests of formulas, links and lessons do not visit."""

from playwright.sync_api import expect


def marked(name):
    return f"<u>{name}</u><a href=x>&lt;</a>"


def assert_plain(lab, name):
    expect(lab.page.get_by_text(marked(name)).filter(visible=True).first).to_be_visible()
    # Plotly turns the markup that it reads into styled spans and links.
    expect(lab.page.locator("u, .plot a, tspan[style*=underline]")).to_have_count(0)


def test_column_names_and_classes_stay_text_in_every_view_of_data(data_lab):
    columns = [
        {"name": marked("a"), "kind": "number", "values": [0, 4, 0, 4, 1, 3, 2, 2]},
        {"name": marked("b"), "kind": "category", "values": [marked("p")] * 5 + [marked("q")] * 3},
        {"name": marked("c"), "kind": "category", "values": [marked("no"), marked("yes")] * 4},
    ]
    for view in ("fit", "staircase", "batches", "held_out"):
        assert data_lab.show({"columns": columns}, data_view=view, steps=20) == []
        assert_plain(data_lab, "yes")
        assert_plain(data_lab, "a")


def test_a_balls_name_stays_text_in_the_story_and_the_race(data_lab):
    balls = [{"start": [1], "name": marked("ball"), "settings": {"optimizer": "gd"}}]
    for experiment in (None, "race"):
        data_lab.restore({"function": "x^2", "balls": balls, "experiment": experiment})
        assert_plain(data_lab, "ball")
