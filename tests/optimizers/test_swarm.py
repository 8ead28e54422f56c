import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from descent_lab import parallel
from descent_lab.formula.formula import formula_from
from descent_lab.optimizers.fusing import fused_step
from descent_lab.optimizers.registry import OPTIMIZERS
from descent_lab.optimizers.runner import run
from descent_lab.optimizers.settings import Settings
from descent_lab.optimizers.swarm import STATUSES, grid_starts, run_swarm
from descent_lab.optimizers.trajectory import descend
from descent_lab.problem import Problem

WAVY = "x^4/20 + y^2 + sin(3x) cos(2y) + exp(-x^2) - log(y + 3.2)"
WINDOW = np.array([[-6.0, 6.0], [-3.0, 3.0]])
AS_IN_A_SWARM = {"converged": "converged", "out_of_steps": "unsettled", "cycle": "unsettled"}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_a_ball_ends_the_same_alone_and_in_a_swarm(name):
    formula, optimizer = formula_from(WAVY), OPTIMIZERS[name]
    noise = 0.3 if name in ("sgd", "adam") else None
    settings = Settings(optimizer, 0.2, steps=300, tolerance=1e-8, noise=noise, seed=5)
    starts = grid_starts(WINDOW, 31)
    swarm = run_swarm(Problem.of(formula), settings, starts)
    for ball in range(0, len(starts), 40):
        run = descend(Problem.of(formula), settings, starts[ball], ball)
        status = AS_IN_A_SWARM.get(run.ending.status, "lost")
        assert STATUSES[swarm.statuses[ball]] == status
        np.testing.assert_array_equal(
            swarm.ends[ball], np.nan if status == "lost" else run.points[-1]
        )


@pytest.mark.parametrize("text", ["f(x, y) = a x^4 + y^2 - x y", "x^2 + y^2 - log(y + 2)/1000"])
def test_fused_steps_change_nothing(text):
    formula, starts = formula_from(text), grid_starts(WINDOW, 40)
    settings = Settings(OPTIMIZERS["gd"], 0.04, steps=2000)
    assert fused_step(Problem.of(formula), settings) and formula.pays_to_widen(
        len(starts) * settings.steps
    )
    swarm = run_swarm(Problem.of(formula), settings, starts).ends
    alone = np.vstack(
        [run_swarm(Problem.of(formula), settings, start[None]).ends for start in starts[::13]]
    )
    np.testing.assert_array_equal(swarm[::13], alone)
    assert 0 < np.isnan(alone).mean() < 1


def test_a_new_optimizer_is_not_traced_unasked():
    # A rule with a branch or `abs` cannot run on graph nodes.
    newcomer = replace(OPTIMIZERS["lion"], state={}, options={})
    assert fused_step(Problem.of(formula_from("x^2")), Settings(newcomer, 0.1)) is None


def test_threads_and_swarm_size_change_nothing(monkeypatch):
    formula, starts = formula_from(WAVY), grid_starts(WINDOW, 50)
    settings = Settings(OPTIMIZERS["sgd"], 0.02, steps=100, noise=1.0, coordinates=1)
    whole = run_swarm(Problem.of(formula), settings, starts).ends
    np.testing.assert_array_equal(
        run_swarm(Problem.of(formula), settings, starts[700:713], 700).ends, whole[700:713]
    )
    monkeypatch.setattr(parallel, "in_pieces", lambda run, count, *_: run(0, count))
    np.testing.assert_array_equal(run_swarm(Problem.of(formula), settings, starts).ends, whole)


def test_memory_does_not_grow_with_the_steps():
    formula, starts = formula_from("x^2 + y^2"), grid_starts(WINDOW, 100)
    settings = Settings(OPTIMIZERS["adam"], 0.01, steps=500)
    run_swarm(Problem.of(formula), settings, starts)
    peaks = []
    for steps in (500, 5000):
        tracemalloc.start()
        run_swarm(Problem.of(formula), replace(settings, steps=steps), starts)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_a_slow_runaway_is_lost():
    settings = Settings(OPTIMIZERS["gd"], 1.01, steps=1000, tolerance=1e-8)
    swarm = run_swarm(Problem.of(formula_from("x^2")), settings, np.array([[0.0], [1.0]]))
    assert [STATUSES[status] for status in swarm.statuses] == ["converged", "lost"]


def test_noise_is_gaussian_with_the_stated_deviation():
    from scipy import stats

    settings = Settings(OPTIMIZERS["sgd"], 1.0, steps=1, noise=2.5)
    ends = run(Problem.of(formula_from("0x + 0y")), settings, np.zeros((20_000, 2))).ends
    assert stats.kstest(ends.ravel() / 2.5, "norm").pvalue > 0.01
    assert abs(np.corrcoef(ends.T)[0, 1]) < 0.03
    assert abs(np.corrcoef(ends[1:, 0], ends[:-1, 0])[0, 1]) < 0.03


def test_random_coordinates_are_exactly_so_many_and_evenly_chosen():
    settings = Settings(OPTIMIZERS["sgd"], 1.0, steps=1, coordinates=2)
    ends = run(Problem.of(formula_from("a + b + c + d + f")), settings, np.zeros((10_000, 5))).ends
    assert (ends.sum(axis=1) == -2).all()
    np.testing.assert_allclose(ends.mean(axis=0), -0.4, atol=0.02)


def test_the_reply_counts_balls_by_well(client):
    request = {"function": "x^4+7x^3+5x^2-17x+3", "learning_rate": 0.005, "domain": [[-6, 2]]}
    reply = client.post("/swarm", json=request | {"starts": [-2, -1, -3, 400], "frames": 3}).json()
    wells = [reply["minima"][index] for index in reply["basins"][:3]]
    assert [(well["global"], well["share"]) for well in wells] == [
        (True, 0.5),
        (False, 0.25),
        (True, 0.5),
    ]
    assert wells[1]["at"] == pytest.approx([0.6623808772])
    assert (reply["ends"][3], reply["basins"][3], reply["statuses"][3]) == (None, -1, "lost")
    assert reply["paths"][0] == [[-2], reply["ends"][0], reply["ends"][0]]
    assert reply["paths"][3] == [[400], None, None]


def test_a_grid_runs_through_the_first_variable_fastest():
    starts = grid_starts(np.array([[0.0, 2.0], [10.0, 30.0]]), 2)
    assert starts.tolist() == [[0.5, 15], [1.5, 15], [0.5, 25], [1.5, 25]]
