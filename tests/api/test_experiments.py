import numpy as np
import pytest
from scipy.stats import binomtest

WELLS = {"function": "two_wells", "learning_rate": 0.004, "steps": 300}
FEATURES = [[-2], [-1], [0], [1], [2], [3]]
DATA = {"model": "logistic", "features": FEATURES, "labels": [0, 1, 0, 1, 0, 1]}


def post(client, path, **request):
    response = client.post(path, json=request)
    assert response.status_code == 200, response.text
    return response.json()


def test_some_noise_helps_and_too_much_hurts(client):
    reply = post(client, "/escape-odds", **WELLS)
    assert reply["shares"][0] == 0
    assert max(reply["shares"]) > 0.6
    assert reply["shares"][-1] < 0.1
    assert reply["message"].startswith("Some noise helps and too much hurts")
    for count, low, high in zip(reply["counts"], reply["low"], reply["high"], strict=True):
        assert (low, high) == pytest.approx(binomtest(count, 400).proportion_ci(method="wilson"))


def test_odds_count_what_single_runs_do(client):
    (count,) = post(client, "/escape-odds", **WELLS, levels=[90], balls=20)["counts"]
    runs = [post(client, "/trajectory", **WELLS, noise=90, ball=ball) for ball in range(20)]
    assert 0 < count == sum(run["basin"]["global"] for run in runs) < 20


def test_on_data_the_batch_size_varies(client):
    reply = post(client, "/escape-odds", function=DATA, balls=20, steps=50)
    assert (reply["vary"], reply["levels"][0], reply["levels"][-1]) == ("batch_size", 6, 1)
    assert set(reply["shares"]) == {1}


def test_no_global_well_is_claimed_without_a_proof(client):
    network = DATA | {"model": "network"}
    start = post(client, "/landscape", function=network, resolution=4)["suggested_start"]
    reply = post(client, "/escape-odds", function=network, start=start, balls=10, steps=50)
    assert reply["goal"] == "low_value"
    assert "No lowest well is proved" in reply["message"]


def test_a_sweep_follows_the_logistic_map(client):
    # Descent on x³/3 - x²/2 is x ← (1 + η)x - ηx², the logistic map with r = 1 + η.
    growth = [2.5, 3.2, 3.5, 3.835, 3.9, 4.2]
    request = {"function": "x^3/3 - x^2/2", "start": 0.37, "domain": [[-1, 2]]}
    reply = post(client, "/sweep", **request, rates=[r - 1 for r in growth])
    assert reply["fates"] == ["converged", "cycle", "cycle", "cycle", "chaos", "lost"]
    assert reply["periods"] == [None, 2, 4, 3, None, None]
    assert reply["minima"][0]["stable_rate"] == pytest.approx(2)
    pair = (4.2 + np.array([-1, 1]) * np.sqrt(0.2 * 4.2)) / 4.4
    assert sorted(reply["late"][1][-2:]) == pytest.approx(pair)
    assert set(reply["late"][-1]) == {None}


def test_default_rates_straddle_the_limit_and_a_bowl_has_no_chaos(client):
    reply = post(client, "/sweep", function="ravine", optimizer="momentum", steps=3000)
    assert reply["minima"][0]["edge"] == pytest.approx([0.04 * 1.9])
    assert reply["rates"][0] < 0.001 and 0.076 < reply["rates"][-1] < 0.15
    assert "chaos" not in reply["fates"]


@pytest.mark.parametrize("optimizer", ["momentum", "nesterov"])
def test_the_edge_of_the_momentum_map_is_where_balls_are_lost(client, optimizer):
    request = {"function": "parabola", "optimizer": optimizer, "steps": 5000, "resolution": 30}
    reply = post(client, "/sweep", **request, momenta=[0, 0.3, 0.6, 0.9])
    ratios = np.array(reply["rates"]) / np.array(reply["minima"][0]["edge"])[:, None]
    fates = np.reshape(reply["fates"], ratios.shape)
    assert set(fates[ratios < 0.98]) == {"converged"}
    assert set(fates[ratios > 1.02]) == {"lost"}


def test_a_race_worked_by_hand(client):
    racers = [{"learning_rate": 0.25}, {"optimizer": "newton"}, {"learning_rate": 2}]
    reply = post(client, "/race", function="parabola", start=1, racers=racers)["racers"]
    assert [racer["place"] for racer in reply] == [2, 1, 3]
    assert [racer["status"] for racer in reply] == ["converged", "converged", "diverged"]
    # Each step halves w, and 2w ≤ 1e-8 first holds at 2⁻²⁸.
    assert (reply[0]["steps"], reply[0]["evaluations"]) == (28, 28)
    assert reply[1]["hessians"] == reply[1]["steps"]


def test_a_racer_runs_as_it_does_alone(client):
    racers = [{"optimizer": "adam"}, {"optimizer": "bfgs"}, {"optimizer": "sgd", "batch_size": 2}]
    reply = post(client, "/race", function=DATA, steps=30, racers=racers)["racers"]
    for ball, racer in enumerate(racers):
        alone = post(client, "/trajectory", function=DATA, steps=30, ball=ball, **racer)
        assert reply[ball]["points"] == alone["points"]


def test_tuning_finds_the_rate_that_theory_gives(client):
    request = {"function": "x^2 + 9y^2", "start": [1, 1], "racers": [{"learning_rate": 7}]}
    (racer,) = post(client, "/race", **request, tune=True)["racers"]
    assert racer["settings"]["learning_rate"] == pytest.approx(2 / (2 + 18), rel=0.1)


@pytest.mark.parametrize(
    ("path", "fields", "words"),
    [
        ("/escape-odds", {"noise": 1}, "`levels`"),
        ("/escape-odds", {"vary": "batch_size"}, "needs a model on data"),
        ("/escape-odds", {"optimizer": "newton"}, "true gradients"),
        ("/escape-odds", {"balls": 100_000, "steps": 100_000}, "Lower `balls`"),
        ("/sweep", {"learning_rate": 1}, "`rates`"),
        ("/sweep", {"momenta": [0.5]}, "no momentum"),
        ("/sweep", {"optimizer": "adam", "momenta": [1]}, "below 1"),
        ("/race", {"racers": [{"steps": 5}, {}], "tune": True}, "same `steps`"),
        ("/race", {"racers": [{"options": {"beta1": 0.5}}]}, "no option"),
    ],
)
def test_what_cannot_apply_is_refused(client, path, fields, words):
    response = client.post(path, json={"function": "two_wells", **fields})
    assert response.status_code == 422
    assert words in response.json()["detail"][0]["msg"]


def race(client, racers, **request):
    request = {"function": "x^2 + 3y^2", "start": [1, 1], "racers": racers} | request
    return client.post("/race", json=request)


def test_a_racer_inherits_only_the_options_that_it_has(client):
    racers = [{"optimizer": "momentum"}, {"optimizer": "adam"}]
    heavy, adam = race(client, racers, options={"momentum": 0.5}).json()["racers"]
    assert heavy["settings"]["options"]["momentum"] == 0.5
    assert "momentum" not in adam["settings"]["options"]
    assert "No racer has" in race(client, racers, options={"rho": 0.5}).text


@pytest.mark.parametrize(
    ("rates", "levels", "message"),
    [
        ([0.1, 0.2], [1, 1], "(racer 2) wins: Gradient descent (racer 1) and Gradient descent"),
        ([0.2, 0.2], [1, 1], "tie: they end equally low"),
        ([1e-4, 0.2], [2, 1], "(racer 2) wins: it ends lowest"),
        ([5, 6], [1, 1], "Nobody wins"),
    ],
)
def test_a_race_says_who_won_and_who_tied(client, rates, levels, message):
    reply = race(client, [{"learning_rate": rate} for rate in rates]).json()
    assert [racer["level"] for racer in reply["racers"]] == levels
    assert message in reply["message"]


def test_rate_zones_are_what_each_rate_does(client):
    request = {"function": "w^2", "start": 2, "steps": 300}
    reply = client.post("/rate-zones", json=request).json()
    assert reply["stable_rate"] == pytest.approx(1)
    for rate, zone in zip(reply["rates"], reply["zones"], strict=True):
        # The slope is 4·(1 − 2η)ᵗ.
        slope = 4 * abs(1 - 2 * rate) ** 300
        assert (zone == "settles") == (slope < 1e-8) or 1e-9 < slope < 1e-7
        assert zone == "lost" or slope < 1e3
        assert zone != "slow" or rate < 0.5
    assert list(dict.fromkeys(reply["zones"]))[:3] == ["slow", "nearly", "settles"]


@pytest.mark.parametrize(
    ("function", "zone"),
    [
        ("-x^2", "stuck"),
        ("x^4", "settles"),
        ({"model": "zero_one", "features": [1, 2], "labels": [0, 1]}, "stuck"),
    ],
)
def test_a_ball_that_cannot_leave_its_start_settles_only_on_a_minimum(client, function, zone):
    assert set(client.post("/rate-zones", json={"function": function}).json()["zones"]) == {zone}
