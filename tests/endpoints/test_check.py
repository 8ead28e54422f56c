"""Runs worked by hand or by a few lines of NumPy, with what the check must say of each."""

import numpy as np
import pytest

import descent_lab as dl
from descent_lab.optimizers.registry import OPTIMIZERS
from tests.analysis.checking.students import Exercise, numpy_run

BOWL = "x^2 + x*y + 3y^2"
HESSIAN = np.array([[2.0, 1], [1, 6]])
X, Y = np.array([0.5, 1, 1.5, 2, 2.5, 3]), np.array([0, 0, 1, 0, 1, 1])
MODEL = {"model": "logistic", "features": X, "labels": Y}
DESIGN = np.column_stack([np.ones(6), X])


def iterate(step, start=(2.0, 1.0), steps=6):
    points = [np.array(start)]
    for _ in range(steps):
        points.append(step(points[-1]))
    return np.array(points)


def log_loss_gradient(w, design=DESIGN, labels=Y):
    return design.T @ (1 / (1 + np.exp(-design @ w)) - labels) / len(labels)


RIGHT = iterate(lambda p: p - 0.1 * HESSIAN @ p)


def check(points, function=BOWL, **keywords):
    return dl.check(function, points, **{"learning_rate": 0.1} | keywords)


def test_the_first_wrong_step_and_what_it_should_be():
    result = check([[2, 1], [1.5, 0.25], [1.175, -0.0175]])
    assert (result.agrees, result.step, result.diagnosis) == (False, 1, "in_place")
    assert result.expected == pytest.approx([1.5, 0.2])
    assert result.path == pytest.approx(RIGHT[:3])
    assert result.message.startswith("Step 1 is (1.5, 0.25), but should be (1.5, 0.2): ")


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("function", ["rosenbrock", MODEL], ids=["formula", "model"])
def test_every_optimizer_agrees_with_its_own_rounded_run(optimizer, function):
    run = dl.trajectory(function, optimizer=optimizer, steps=25, schedule="cosine", classify=False)
    same = {"optimizer": optimizer, "schedule": "cosine", "steps": 25}
    for points in (run.points, run.points.round(4)):
        assert check(points, function, learning_rate=run.settings.learning_rate, **same).agrees


@pytest.mark.parametrize(
    ("points", "diagnosis"),
    [
        ([2, 1.6, 1.3, 1.0, 0.8], None),
        ([2, 1.6, 1.28, 1.02, 0.82, 0.66, 0.53], None),
        ([2, 1.6, 1.28, 1.024, 0.819, 0.655, 0.524, 0.419, 0.335, 0.268, 0.214], None),
        ([100, 80, 64, 51, 41], None),
        ([1, 0.9], "scale"),
        ([2, 2.4], "sign"),
        ([2, 1.73], "unknown"),
        ([2, 1, 0, 0], "integer"),
        ([100, 80, 64, 51, 40, 32, 25], "integer"),
        ([2, 2, 1.6, 1.28], "start_repeated"),
        ([2, 1.024, 1.024, 1.024], "aliased"),
        ([2, 1.6, 1.2, 0.8, 0.4], "stale_gradient"),
        ([2, 1.6, float("nan")], "unknown"),
    ],
)
def test_short_runs_on_a_parabola(points, diagnosis):
    result = check(points, "w^2")
    assert (result.agrees, result.diagnosis) == (diagnosis is None, diagnosis)


def test_the_plot_has_both_paths_and_rings_the_wrong_step():
    traces = {trace.name: trace for trace in check([[2, 1], [1.5, 0.25]]).plot().data[::-1]}
    assert list(traces["The true path"].y) == pytest.approx([1, 0.2])
    assert list(traces["Your points"].y) == [1, 0.25]
    assert list(traces["First wrong step: 1"].y) == [0.25]


def test_tensors_that_require_gradients_are_points():
    torch = pytest.importorskip("torch")
    assert check([torch.tensor(point, requires_grad=True) for point in RIGHT]).agrees


def test_errors_below_the_last_digit_may_not_add_up():
    def run(factor):
        return iterate(lambda w: factor * w, [2.0], 60).round(3)

    assert check(run(0.9996), "w^2", learning_rate=0.0002).agrees
    assert check(run(0.9998), "w^2", learning_rate=0.0002).diagnosis == "scale"


def test_too_few_digits_are_said_to_prove_little():
    result = check([2.001, 2.001, 2.001], "w^2", learning_rate=1e-6)
    assert result.agrees
    assert "print more digits" in result.message


def test_a_chaotic_run_is_judged_step_by_step():
    points = iterate(lambda x: x - np.float32(0.45) * (4 * x**3 - 4 * x), np.float32([0.3]), 300)
    result = check(points, "x^4 - 2x^2", learning_rate=0.45)
    assert result.agrees
    assert np.abs(result.path - points).max() > 0.1
    points[200] += 0.01
    assert check(points, "x^4 - 2x^2", learning_rate=0.45).step == 200


def test_one_slip_is_not_given_a_name():
    points = np.vstack([RIGHT[:3], iterate(lambda p: p - 0.1 * HESSIAN @ p, [0.951, -0.164], 4)])
    result = check(points)
    assert (result.step, result.diagnosis) == (3, "unknown")
    assert "every later step is right" in result.message


def test_a_lost_factor_and_a_wrong_rate_differ_only_in_the_gradients():
    points = iterate(lambda p: p - 0.05 * HESSIAN @ p)
    assert [one.diagnosis for one in check(points).explanations] == ["scale", "learning_rate"]
    assert "cannot tell which" in check(points).message
    assert check(points, gradients=points @ HESSIAN).diagnosis == "learning_rate"
    (only,) = check(points, gradients=points @ HESSIAN / 2).explanations
    assert only.diagnosis == "scale"


@pytest.mark.parametrize(
    ("gradient", "diagnosis"),
    [
        (lambda x, y: [2 * x + y, x + 6 * y], None),
        (lambda x, y: [-2 * x - y, -x - 6 * y], "sign"),
        (lambda x, y: [x + y / 2, x / 2 + 3 * y], "scale"),
        (lambda x, y: [2 * x + y, 6 * y], "partial"),
        (lambda x, y: [x + 6 * y, 2 * x + y], "swapped"),
        (lambda x, y: [2 * x, 6 * y], "unknown"),
    ],
)
def test_a_gradient_needs_no_settings(gradient, diagnosis):
    points = [[1, 2], [0.5, -1], [3, 0.5]]
    result = dl.check(BOWL, points, gradients=[gradient(*p) for p in points])
    assert (result.agrees, result.diagnosis) == (diagnosis is None, diagnosis)
    assert result.path is None
    if diagnosis:
        assert (result.step, result.expected.tolist()) == (0, [4, 13])


def test_a_gradient_at_one_point():
    assert dl.check(BOWL, [1, 2], gradients=[4, 13]).agrees
    assert dl.check(BOWL, [1, 2], gradients=[4, 12]).diagnosis == "partial"


def test_a_round_start_is_exact_but_a_zero_may_be_rounded():
    assert check([[2, 1], [1.98, 0.98]], optimizer="lion", learning_rate=0.01).step == 1
    escape = iterate(lambda p: p * [0.8, 1.2], [1, 0.0004], 20).round(3)
    assert check(escape, "x^2 - y^2").agrees


def test_mistakes_in_the_record():
    assert check(RIGHT[1:], start=[2, 1]).diagnosis == "start_left_out"
    assert check(RIGHT[1:]).agrees
    assert check(RIGHT, start=[1, 1]).diagnosis == "start"
    assert check([RIGHT[-1]] * 7, start=[2, 1]).diagnosis == "aliased"
    assert [one.diagnosis for one in check([RIGHT[-1]] * 7).explanations] == [
        "aliased",
        "no_update",
    ]


@pytest.mark.parametrize("optimizer", ["momentum", "adam"])
def test_a_start_that_was_left_out_is_worked_out(optimizer):
    exercise = Exercise(np.random.default_rng(1))
    points = numpy_run(exercise, optimizer, 0.02, 12)[1:]
    result = check(points, exercise.function, optimizer=optimizer, learning_rate=0.02)
    assert result.diagnosis == "start_left_out"


@pytest.mark.parametrize("optimizer", ["adagrad", "rmsprop", "adam"])
def test_eps_inside_the_root(optimizer):
    exercise = Exercise(np.random.default_rng(1))
    points = numpy_run(exercise, optimizer, 0.1, 12, "eps_inside", eps=0.001)
    result = check(points, exercise.function, optimizer=optimizer, options={"eps": 0.001})
    assert (result.diagnosis, result.legitimate) == ("eps_inside_root", optimizer != "adam")


def test_another_convention_is_called_legitimate():
    exercise = Exercise(np.random.default_rng(1))
    points = numpy_run(exercise, "nesterov", 0.02, 12, "look_ahead")
    result = check(points, exercise.function, optimizer="nesterov", learning_rate=0.02)
    assert (result.diagnosis, result.legitimate) == ("variant", True)
    assert "should" not in result.message


@pytest.mark.parametrize(
    ("gradient", "start", "l2", "diagnosis"),
    [
        (lambda w: log_loss_gradient(w, DESIGN[:, ::-1]), [0.0, 0], 0, "order"),
        (lambda w: log_loss_gradient(w, DESIGN[:, 1:]), [0.0], 0, "no_intercept"),
        (lambda w: -(Y / (1 + np.exp(Y * (DESIGN @ w)))) @ DESIGN / 6, [0.0, 0], 0, "labels"),
        (lambda w: log_loss_gradient(w) + 0.5 * w * [0, 1], [1.0, 1], 0.5, None),
        (lambda w: log_loss_gradient(w) + 0.5 * w, [1.0, 1], 0.5, "penalty"),
        (lambda w: log_loss_gradient(w) / 6, [0.0, 0], 0, "scale"),
    ],
)
def test_mistakes_on_data(gradient, start, l2, diagnosis):
    points = iterate(lambda w: w - 0.1 * gradient(w), start)
    assert check(points, MODEL | {"l2": l2}).diagnosis == diagnosis


def test_plain_descent_may_be_called_sgd():
    assert check(RIGHT, optimizer="sgd").agrees
    exercise = Exercise(np.random.default_rng(0), model=True)
    points = numpy_run(exercise, "gd", 0.1, 5, "in_place")
    assert check(points, exercise.function, optimizer="sgd").diagnosis == "in_place"


def test_a_random_run_is_undecided_unless_it_can_be_replayed():
    def sgd(order, sign=1):
        points, used = [np.zeros(2)], []
        for k in order:
            used.append(log_loss_gradient(points[-1], DESIGN[[k]], Y[[k]]))
            points.append(points[-1] - sign * 0.1 * used[-1])
        return points, used

    points, used = sgd([4, 4, 0, 2, 5, 1])
    undecided = check(points, MODEL, optimizer="sgd")
    assert (undecided.agrees, undecided.diagnosis, undecided.step) == (None, None, None)
    assert check(points, MODEL, optimizer="sgd", gradients=used).agrees
    assert check(sgd(range(6))[0], MODEL, optimizer="sgd").agrees
    assert check(sgd(range(6), -1)[0], MODEL, optimizer="sgd").diagnosis == "sign"


@pytest.mark.parametrize(
    ("keywords", "field", "cause"),
    [
        ({"points": RIGHT, "learning_rate": None}, "learning_rate", "Your points fit 0.1,"),
        ({"points": [[2, 1]]}, "points", "no step to check"),
        ({"points": [[2, 1], [1]]}, "points", "2, not 1"),
        ({"points": [[2, 1], [1, "a"]]}, "points", "valid number"),
        ({"points": [[np.nan, 1], [1, 1]]}, "points", "no value"),
        ({"points": RIGHT, "gradients": [[1, 1]]}, "gradients", "one for each point"),
        ({"points": RIGHT, "recorded": [0, 1]}, "recorded", "each of the 7 points"),
    ],
)
def test_bad_input_names_its_cause(keywords, field, cause):
    with pytest.raises(dl.InvalidInput, match=cause) as refusal:
        check(**keywords)
    assert refusal.value.field == field
