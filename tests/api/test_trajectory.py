import csv
import math

import pytest

QUARTIC = "x^4 - 4x^3 + 8x + 1"
TWO_WELLS = "x^4 + 7x^3 + 5x^2 - 17x + 3"


def run(client, function, start, rate=None, **request):
    request |= {"function": function, "start": start, "learning_rate": rate}
    reply = client.post("/trajectory", json=request)
    assert reply.status_code == 200, reply.text
    return reply.json()


def test_descent_by_hand(client):
    reply = run(client, "w^2", 2, 0.1, steps=10)
    assert [w for (w,) in reply["points"]] == pytest.approx([2 * 0.8**t for t in range(11)])
    assert reply["values"][1] == pytest.approx(2.56)
    assert reply["gradients"][1] == pytest.approx([3.2])
    assert (reply["variables"], reply["status"], reply["outcome"]) == (["w"], "out_of_steps", None)


@pytest.mark.parametrize(
    ("schedule", "factor"),
    [
        ("inverse", lambda t: 1 / (t + 1)),
        ("inverse_sqrt", lambda t: (t + 1) ** -0.5),
        ("step", lambda t: 0.5 ** (t // 5)),
        ("cosine", lambda t: (1 + math.cos(math.pi * t / 20)) / 2),
        (
            "warmup_cosine",
            lambda t: (t + 1) / 2 if t < 2 else (1 + math.cos(math.pi * (t - 2) / 18)) / 2,
        ),
    ],
)
def test_schedules(client, schedule, factor):
    points = run(client, "-x", 0, 0.5, steps=20, schedule=schedule)["points"]
    moves = [b - a for (a,), (b,) in zip(points, points[1:], strict=False)]  # noqa: RUF007
    assert moves == pytest.approx([0.5 * factor(t) for t in range(20)])


@pytest.mark.parametrize(
    ("function", "start", "rate", "extra", "status"),
    [
        (QUARTIC, 0, 0.1, {}, "cycle"),
        ("x^2", 3, 1, {}, "cycle"),
        ("|x|", 0.25, 0.1, {}, "cycle"),
        ("x^2", 3, 0.99999, {}, "out_of_steps"),
        (QUARTIC, 0, 0.05, {"tolerance": 0}, "out_of_steps"),
        ("x^2", 10, 10, {}, "diverged"),
        ("x^2", 10, 1.01, {}, "diverged"),
        ("x^2 + y^2/10", [1, 1], 1.1, {"steps": 60}, "diverged"),
        (QUARTIC, 5, 1, {}, "diverged"),
        ("-x^2", 1, 0.1, {}, "diverged"),
        ("-exp(x)", 1, 0.5, {}, "diverged"),
        ("x^2", 1, 0.1, {"optimizer": "momentum", "options": {"momentum": 1.1}}, "diverged"),
        ("x", 0, 1, {}, "out_of_steps"),
        ("(x - 1e6)^2", 0, 1e-5, {"optimizer": "momentum", "steps": 12}, "out_of_steps"),
        ("x - log(x)", 2.5, 5, {}, "undefined"),
        ("x^2 + 0/x", 1, 0.5, {}, "undefined"),
        ("-sqrt(x^2 + y^2)", [0, 0], 0.1, {}, "undefined"),
        ("relu(x) - relu(-x)", 0, 0.1, {}, "out_of_steps"),
        ("x^2", 1, 0, {}, "out_of_steps"),
        ("sqrt(x^2 + y^2) - 0.8(x + y)", [0, 0], 0.1, {}, "undefined"),
        ("x^2", 0, 1, {"optimizer": "adam", "options": {"eps": 0}}, "undefined"),
    ],
)
def test_status(client, function, start, rate, extra, status):
    reply = run(client, function, start, rate, **extra)
    assert (reply["status"], reply["outcome"]) == (status, None)
    assert None not in reply["values"]
    assert len(reply["points"]) == len(reply["values"]) == len(reply["gradients"])
    if status in ("cycle", "out_of_steps"):
        assert len(reply["points"]) == extra.get("steps", 1000) + 1


@pytest.mark.parametrize(
    ("function", "start", "rate", "extra", "outcome"),
    [
        (TWO_WELLS, -2, 0.005, {"domain": [[-6, 2]]}, "global_minimum"),
        (TWO_WELLS, -1, 0.005, {"domain": [[-6, 2]]}, "local_minimum"),
        (TWO_WELLS, -1, 0.005, {"domain": [[-1, 2]]}, "global_minimum"),
        (TWO_WELLS, -2, 0.005, {"domain": [[-3, 2]]}, "minimum"),
        (TWO_WELLS, -1, 0.005, {}, "minimum"),
        (TWO_WELLS, -1, 0.005, {"domain": [[-6, 2]], "classify": False}, "minimum"),
        (TWO_WELLS, -1, 0.005, {"domain": [[-6, 2]], "bounds": [[-2, None]]}, "global_minimum"),
        (TWO_WELLS, -1.9, 0.005, {"domain": [[-6, 2]], "bounds": [[-2, None]]}, "local_minimum"),
        (QUARTIC, 2, 0.01, {"domain": [[-2, 4]]}, "global_minimum"),
        (QUARTIC, 1, 0.01, {}, "maximum"),
        ("(x^2-1)^2 + 1e-6x", 2, 0.01, {"domain": [[-2, 2]]}, "local_minimum"),
        ("x^2 - 2exp(-1e6(x-0.7)^2)", -1, 0.1, {"domain": [[-2, 2]]}, "local_minimum"),
        ("x^3 - 3x", 2, 0.05, {"domain": [[-3, 3]]}, "local_minimum"),
        ("x^2/2 + y^4/4 - y^2/2", [1, 0], 0.1, {}, "saddle"),
        ("(x+1)^2", 2, 0.1, {"bounds": [[0, None]], "domain": [[-3, 3]]}, "global_minimum"),
        ("x^4", 1, 1, {"optimizer": "newton"}, "minimum"),
        ("x^4", 0, 0.1, {"domain": [[-1, 1]]}, "global_minimum"),
        ("x^3", 1, 1, {"optimizer": "newton"}, "flat"),
        ("x^3", 0, 0.1, {"domain": [[-1, 1]]}, "flat"),
        ("exp(x)", -30, 0.1, {"domain": [[-1000, 1]]}, "flat"),
        ("exp(-x^2)", 50, 0.1, {"domain": [[-100, 100]]}, "flat"),
        ("-exp(-1e6x^2)", 0.02, 0.1, {"domain": [[-1, 1]]}, "flat"),
        ("1e-12x^2", 3, 0.1, {"domain": [[-4, 4]]}, "flat"),
        ("|x|", 1, 0.25, {"domain": [[-2, 2]]}, "global_minimum"),
        ("x^2 - |x|", 0, 0.1, {}, "maximum"),
        ("(x + y)^2", [1, 0.5], 0.1, {"domain": [[-2, 2], [-2, 2]]}, "global_minimum"),
    ],
)
def test_outcome(client, function, start, rate, extra, outcome):
    reply = run(client, function, start, rate, steps=5000, **extra)
    assert (reply["status"], reply["outcome"]) == ("converged", outcome)


def test_a_heavy_ball_passing_a_flat_spot_has_not_converged(client):
    options = {"momentum": 0.5}
    reply = run(client, "x^2", 1, 0.5, optimizer="momentum", options=options, steps=2)
    assert (reply["points"], reply["status"]) == ([[1], [0], [-0.5]], "out_of_steps")


def test_messages_give_the_reason_and_a_stable_rate(client):
    cycle = run(client, QUARTIC, 0, 0.1, domain=[[-2, 4]])["message"]
    assert all(part in cycle for part in ("-0.973739", "-0.266632", "2/24"))
    assert "takes a rate below 2/2 = 1." in run(client, "x^2", 10, 1.1)["message"]
    assert "keeps falling" in run(client, "-x^2", 1, 0.1)["message"]


@pytest.mark.parametrize(
    ("function", "start"),
    [
        (QUARTIC, 0),
        (QUARTIC, -2),
        ("1e6x^2", 1),
        ("1e-4(x - 1000)^2", 0),
        ("x log(x)", 3),
        ("x + 1/x", 9),
        ("cosh(x)", 4),
        ("sqrt(0.0001 + x^2)", 7),
        ("sqrt(1 + x^2)", 30),
        ("x^2 + 10 - 10cos(2pi x)", 3.25),
        ("(x^2+y-11)^2 + (x+y^2-7)^2", [0, 0]),
    ],
)
def test_the_default_rate_converges_without_climbing(client, function, start):
    reply = run(client, function, start, steps=20_000)
    assert reply["status"] == "converged"
    assert max(reply["values"]) == reply["values"][0]


@pytest.mark.parametrize(
    ("function", "domain", "start", "at"),
    [
        (TWO_WELLS, [[-6, 2]], -1.43, [0.6623808772]),
        (TWO_WELLS, [[-6, 2]], -1.44, [-4.4802684804]),
        ("x^2 - 2exp(-1e6(x-0.7)^2)", [[-2, 2]], 1.5, [0.69999965]),
        ("(1-x)^2 + 100(y-x^2)^2", [[-2, 2], [-1, 3]], [-1.8, 2.9], [1, 1]),
        ("|x| + y^2", [[-2, 2], [-2, 2]], [0.1, 1], [0, 0]),
        ("x^4 + 5", [[-2, 2]], 1, [0]),
        (QUARTIC, [[-2, 4]], 1, None),
        ("x^3 - 3x", [[-3, 3]], -2, None),
    ],
)
def test_basin(client, function, domain, start, at):
    basin = run(client, function, start, 0, steps=0, domain=domain)["basin"]
    assert (basin and basin["at"]) == (at and pytest.approx(at, abs=1e-6))


def test_the_seed_decides_a_noisy_path(client):
    paths = [run(client, "x^2", 1, 0.1, optimizer="sgd", seed=seed)["points"] for seed in (0, 0, 1)]
    assert paths[0] == paths[1] != paths[2]
    quiet = run(client, "x^2", 1, 0.1, optimizer="sgd", noise=0)
    assert quiet["points"] == run(client, "x^2", 1, 0.1)["points"]


def test_get_takes_the_same_fields(client):
    posted = run(
        client,
        "x^2+y^2",
        [3, -1],
        0.1,
        optimizer="adam",
        options={"beta1": 0.5},
        bounds=[[1, None], [None, 2]],
    )
    query = "function=x^2%2By^2&learning_rate=0.1&optimizer=adam"
    for rest in (
        "start=3,-1&options=beta1:0.5&bounds=1,;,2",
        'start=[3,-1]&options={"beta1":0.5}&bounds=[[1,null],[null,2]]',
        "start=3&start=-1&options=beta1:0.5&bounds=1,null&bounds=null,2",
    ):
        assert client.get(f"/trajectory?{query}&{rest}").json() == posted


def test_a_plus_lost_in_a_url_is_refused(client):
    (problem,) = client.get("/trajectory?function=x^2+y^2&start=3,-1").json()["detail"]
    assert "%2B" in problem["msg"]
    assert problem["ctx"] == {"position": 3}


def test_csv(client):
    reply = client.get("/trajectory?function=x^2&start=2&learning_rate=0.25&steps=1&format=csv")
    rows = list(csv.reader(reply.content.decode("utf-8-sig").splitlines()))
    assert rows == [
        ["step", "x", "f", "df/dx"],
        ["0", "2.0", "4.0", "4.0"],
        ["1", "1.0", "1.0", "2.0"],
    ]


@pytest.mark.parametrize(
    ("change", "field", "words"),
    [
        ({"learning_rte": 1}, "learning_rte", "`learning_rate`"),
        ({"lr": 1}, "lr", "`learning_rate`"),
        ({"learning_rate": -1}, "learning_rate", "0"),
        ({"steps": 100_001}, "steps", "100000"),
        ({"start": [1, 2]}, "start", "1, not 2"),
        ({"function": "log(x)", "start": -1}, "start", "no value"),
        ({"function": "exp(x)", "start": 1000}, "start", "too large"),
        ({"function": "(x-1)(x+2"}, "function", "("),
        ({"optimizer": "adamm"}, "optimizer", "`adam`"),
        ({"options": {"beta1": 0.5}}, "options", "no option `beta1`"),
        ({"optimizer": "adam", "options": {"beta1": 1}}, "options", "below 1"),
        ({"batch_size": 4}, "batch_size", "data"),
        ({"optimizer": "newton", "noise": 1}, "noise", "true gradients"),
        ({"optimizer": "bfgs", "bounds": [[0, 1]]}, "bounds", "line_search"),
        ({"coordinates": 2}, "coordinates", "at most 1"),
        ({"domain": [[1, 1]]}, "domain", "below"),
        ({"bounds": [[1, 0]]}, "bounds", "above"),
        ({"parameters": {"k": 1}}, "parameters", "no parameter"),
    ],
)
def test_refusals_name_the_field_and_the_cure(client, change, field, words):
    reply = client.post("/trajectory", json={"function": "x^2", "start": 1} | change)
    assert reply.status_code == 422
    problem = reply.json()["detail"][0]
    assert problem["loc"] == ["body", field]
    assert words in problem["msg"]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"\xff\xfe{",
        b'{"function": "x", "start": [NaN]}',
        b'{"\\ud800": 1}',
        b"[" * 100_000,
    ],
)
def test_a_broken_body_is_refused(client, body):
    reply = client.post("/trajectory", content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == 422
    assert reply.json()["detail"][0]["msg"]
