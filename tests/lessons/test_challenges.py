import pytest

import descent_lab as dl

BOWL = {"function": "w^2", "balls": [{"start": [2]}], "learning_rate": 0.1, "steps": 10}
WELLS = {
    "function": "x^4 + 7x^3 + 5x^2 - 17x + 3",
    "domain": [[-6, 3]],
    "balls": [{"start": [2.5]}],
    "learning_rate": 0.004,
    "steps": 40,
}
SPAM = {"data": {"name": "spam"}, "balls": [{"start": [0, 0]}], "learning_rate": 1, "steps": 1000}
SEPARABLE = SPAM | {"data": {"name": "separable"}, "data_features": ["x1"]}


@pytest.fixture
def post(client):
    def post(route, given, goal="global_minimum", free=("learning_rate",), **fields):
        body = {"goal": goal, "free": list(free), "given": given} | fields
        return client.post(f"/challenges/{route}", json=body).raise_for_status().json()

    return post


@pytest.fixture
def judge(post):
    return lambda given, changes, **fields: post("judge", given, changes=changes, **fields)


def test_one_step_is_one_step_and_needs_no_window(judge):
    assert judge(BOWL, {"learning_rate": 0.5}) == {
        "state": "solved",
        "statement": "Settle at a global minimum within 10 steps, changing only the learning rate.",
        "message": "Solved in 1 step.",
        "changed": [],
    }


def test_arriving_with_the_last_step_is_within_the_budget(judge):
    assert judge(BOWL | {"steps": 1}, {"learning_rate": 0.5})["message"] == "Solved in 1 step."
    assert judge(BOWL | {"steps": 0}, {"learning_rate": 0.5})["state"] == "unsolved"


@pytest.mark.parametrize(
    "given",
    [
        BOWL | {"function": "x^3 - 3x", "domain": [[-1.5, 3]]},
        WELLS | {"domain": [[-1.5, 3]]},
    ],
)
@pytest.mark.parametrize("goal", ["global_minimum", "global_well"])
def test_a_goal_that_holds_only_in_the_window_says_so(judge, given, goal):
    reply = judge(given | {"learning_rate": 0.01, "steps": 1000}, {}, goal=goal)
    assert "the lowest point of the window (-1.5 ≤ x ≤ 3)" in reply["statement"]
    assert reply["state"] == "solved"
    assert "global" not in str(reply)


@pytest.mark.parametrize(
    ("given", "changes", "why"),
    [
        (BOWL, {}, "the ball has not settled when the steps run out"),
        (BOWL, {"learning_rate": 1}, "the ball keeps going back to the same places"),
        (BOWL, {"learning_rate": 100}, "the run diverges"),
        (BOWL | {"function": "1 - cos(w - 2) - 2(w - 2)^2"}, {}, "the ball stops on a maximum"),
        (WELLS, {"learning_rate": 0.015, "domain": [[0, 3]]}, "the ball settles at a local"),
    ],
)
def test_an_attempt_that_fails_is_told_why(judge, given, changes, why):
    assert judge(given, changes)["message"].startswith(f"Not yet: {why}")


def test_a_near_miss_shows_the_digits_that_differ(judge):
    reply = judge(BOWL | {"steps": 1}, {}, goal="below", value=2.55999)
    assert reply["message"] == "Not yet: f ends at 2.56."
    reply = judge(BOWL | {"steps": 0, "balls": [{"start": [1.00001]}]}, {}, goal="below", value=1)
    assert reply["message"] == "Not yet: f ends at 1.00002."
    assert judge(BOWL | {"steps": 300}, {}, goal="below", value=-1)["message"].endswith("about 0.")


@pytest.mark.parametrize(
    ("given", "changes", "words", "fields"),
    [
        (BOWL, {"steps": 11, "noise": 1}, "the number of steps and the noise", ["steps", "noise"]),
        (BOWL, {"balls": [{"start": [0]}]}, "the start", ["balls"]),
        (BOWL, {"balls": [{"start": [2]}, {"start": [0]}], "selected": 1}, "the start", ["balls"]),
        (
            BOWL,
            {"balls": [{"start": [2], "settings": {"tolerance": 9}}]},
            "the tolerance",
            ["balls"],
        ),
        (BOWL, {"function": "x^2 + y^2"}, "the function", ["function"]),
        (BOWL, {"function": None, "data": {"name": "spam"}}, "the function", ["function"]),
        (SPAM, {"function": "x^2", "data": None}, "the data", ["data"]),
        (SPAM, {"data_model": {"l2": 1}}, "the penalty", ["data_model"]),
        (SPAM, {"data_model": {"model": "hinge"}}, "the model", ["data_model"]),
        (SPAM, {"data_view": "held_out"}, "the data", ["data"]),
    ],
)
def test_a_change_that_is_not_free_does_not_count(judge, given, changes, words, fields):
    reply = judge(given, changes)
    assert reply["message"] == f"This does not count: you changed {words}."
    assert (reply["state"], reply["changed"]) == ("tampered", fields)


@pytest.mark.parametrize(
    ("given", "changes"),
    [
        (BOWL, {"noise": 0, "seed": 0, "schedule": "constant", "options": {"weight_decay": 0}}),
        (BOWL, {"function": "w ^ 2 ", "bounds": [[None, None]]}),
        (BOWL, {"balls": [{"start": [1]}, {"start": [2]}], "selected": 1}),
        (BOWL | {"function": "f(w) = a w^2"}, {"parameters": {"a": 1}}),
        (SPAM, {"data_model": {"l2": 0, "model": "logistic"}, "data_view": "batches"}),
    ],
)
def test_a_change_that_changes_nothing_is_not_blamed(judge, given, changes):
    assert judge(given, changes) == judge(given, {})


def test_a_ball_with_its_own_settings_may_change_what_is_free(judge):
    def racer(**settings):
        return {"balls": [{"start": [2], "settings": {"optimizer": "gd"} | settings}]}

    assert judge(BOWL | racer(learning_rate=0.1), racer(learning_rate=0.5))["state"] == "solved"


@pytest.mark.parametrize(
    ("setting", "optimizer", "words"),
    [({"noise": 1}, "newton", "the noise"), ({"bounds": [[1, 3]]}, "bfgs", "the bounds")],
)
def test_an_optimizer_that_would_drop_a_setting_is_named(judge, setting, optimizer, words):
    reply = judge(BOWL | setting, {"optimizer": optimizer}, free=["optimizer"])
    assert reply["message"].endswith(f"cannot run with {words} of this challenge.")
    assert "you changed" not in reply["message"]
    assert reply["changed"][0] == "optimizer"


def test_a_start_with_no_value_is_an_attempt_and_not_an_error(judge):
    given = BOWL | {"function": "w - log(w)"}
    assert judge(given, {"balls": [{"start": [-1]}]}, free=["start"])["state"] == "unsolved"


@pytest.mark.parametrize(
    "given",
    [
        {},
        BOWL | {"selected": 1},
        BOWL | {"balls": [{}]},
        BOWL | {"balls": [{"start": [1], "settings": {"optimizer": [], "function": 1}}]},
        BOWL | {"domain": [[1, 0]]},
        BOWL | {"data": {"columns": 1}},
        BOWL | {"data": {"generator": []}, "data_view": "regret"},
        BOWL | {"data": {"generator": "two_bells", "model": "hinge", "degree": 9}},
        BOWL | {"data": {"rows": 1}},
    ],
)
@pytest.mark.parametrize("route", ["judge", "search"])
def test_a_damaged_scene_is_refused(client, route, given):
    body = {"goal": "global_minimum", "free": ["start"], "given": given}
    assert client.post(f"/challenges/{route}", json=body).status_code == 422


@pytest.mark.parametrize(
    ("given", "task"),
    [
        (BOWL, {}),
        (WELLS, {}),
        (WELLS | {"steps": 400}, {"free": ["start"]}),
        (WELLS, {"goal": "global_well", "free": ["noise", "learning_rate"]}),
        (BOWL, {"free": ["optimizer"]}),
        (BOWL | {"learning_rate": 1, "steps": 60}, {"free": ["schedule"], "goal": "minimum"}),
        (BOWL | {"optimizer": "momentum", "steps": 100}, {"free": ["momentum"]}),
        (SEPARABLE, {"free": ["l2"]}),
        (SPAM | {"batch_size": 1}, {"free": ["batch_size"]}),
        (WELLS | {"chord": {"a": [1], "b": [2]}}, {"goal": "bad_chord"}),
        # These are solved as they stand.
        (BOWL | {"steps": 300}, {}),
        (SPAM, {"free": ["learning_rate", "start"]}),
        (BOWL, {"goal": "below", "value": 1}),
        (WELLS | {"chord": {"a": [-4], "b": [1]}}, {"goal": "bad_chord"}),
    ],
)
def test_the_search_gives_an_unsolved_opening_and_a_solution_to_it(post, judge, given, task):
    found = post("search", given, **task)
    assert found["solution"], found["message"]
    opening, task = given | found["opening"], task | {"free": found["free"]}
    assert judge(opening, {}, **task)["state"] == "unsolved"
    assert judge(opening, found["solution"], **task)["state"] == "solved"


def test_a_found_rate_reaches_the_deep_valley(post):
    found = post("search", WELLS)
    rate = found["solution"]["learning_rate"]
    assert found["message"] == f"It can be won, with the learning rate {rate}."
    run = dl.trajectory(WELLS["function"], start=2.5, learning_rate=rate, steps=40)
    assert run.points[-1] == pytest.approx(-4.48027)


@pytest.mark.parametrize(
    ("given", "task", "message"),
    [
        (BOWL, {"goal": "below", "value": -1}, "Neither this scene nor any of"),
        (BOWL | {"chord": {"a": [0], "b": [1]}}, {"goal": "bad_chord"}, "Neither this scene"),
        (BOWL | {"balls": [{"start": [0]}]}, {}, "This scene meets the goal, and so did"),
        (BOWL, {"free": ["momentum"]}, "Nothing that may change"),
    ],
)
def test_the_search_says_when_there_is_no_challenge(post, given, task, message):
    found = post("search", given, **task)
    assert (found["solution"], found["opening"]) == (None, None)
    assert found["message"].startswith(message)
