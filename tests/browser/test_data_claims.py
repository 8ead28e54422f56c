"""The Data panel's views agree with each other, and with NumPy."""

import numpy as np
import pytest
from playwright.sync_api import expect


@pytest.fixture
def lab(data_lab):
    return data_lab


def number(text):
    return float(text.replace("−", "-").replace("%", ""))


def held_out_parts(lab):
    """The standardised features and 0/1 labels of the training rows, and of the rest."""
    problem = lab.signal("problem", "problem")
    features, count = np.array(problem["features"]), len(problem["spec"]["labels"])
    labels = np.array(problem["labels"]) == problem["about"]["classes"][1]
    if problem["settings"]["standardize"]:
        features = (features - features[:count].mean(axis=0)) / features[:count].std(axis=0)
    return [(features[rows], labels[rows]) for rows in (slice(count), slice(count, None))]


def assert_scores(cells, scores_and_labels, threshold=0.5):
    for column, (z, y) in enumerate(scores_and_labels):
        wrong = 100 * np.mean((1 / (1 + np.exp(-z)) > threshold) != y)
        assert number(cells[0][column]) == pytest.approx(np.mean(np.logaddexp(0, z) - y * z), 6e-3)
        assert number(cells[1][column]) == pytest.approx(wrong, abs=0.06)


def test_held_out_scores_the_network_that_is_drawn(lab):
    lab.press("XOR")
    lab.press("Held out")
    weights = np.array(lab.signal("predictions", "predictions")["weights"])
    first, last = weights[:12].reshape(4, 3), weights[12:]
    scored = [
        (last[0] + np.tanh(first[:, 0] + x @ first[:, 1:].T) @ last[1:], y)
        for x, y in held_out_parts(lab)
    ]
    cells = lab.cells("#data-scores")[1:]
    assert len(cells) == 2
    assert_scores(cells, scored)


def test_held_out_counts_mistakes_at_the_threshold_that_it_draws(lab):
    lab.show({"name": "spam"}, data_view="held_out")
    lab.fill("Threshold on p", "0.9")
    drawn = lab.signal("predictions", "predictions")
    exact = lab.signal("predictions", "exactFit")["weights"]
    for row, (intercept, slope) in ((1, drawn["weights"]), (3, exact)):
        scored = [(intercept + slope * x[:, 0], y) for x, y in held_out_parts(lab)]
        assert_scores(lab.cells("#data-scores")[row:], scored, 0.9)
    assert "threshold" in lab.drawn("scatter", "scatter")["texts"]


@pytest.mark.parametrize("view", ["staircase", "batches"])
def test_a_threshold_that_is_out_of_sight_moves_no_boundary(lab, view):
    lab.show({"name": "spam"}, data_view=view, threshold=0.9)
    expect(lab.page.get_by_text("Threshold on p")).to_be_hidden()
    drawn, features = lab.signal("predictions", "predictions"), lab.scene["function"]["features"]
    intercept, slope = drawn["weights"]
    even = np.mean(features) - np.std(features) * intercept / slope
    assert drawn["ball"]["boundary"] == pytest.approx([even])


@pytest.mark.parametrize("kinds", ["aaaaaaaaab", "aaaaabbbbc", "abbbbbcccc"])
def test_held_out_keeps_a_rare_class_for_training(lab, kinds):
    columns = [
        {"name": "u", "kind": "number", "values": [0, 3, 1, 4, 2, 8, 5, 7, 6, 9]},
        {"name": "v", "kind": "number", "values": [1, 0, 4, 2, 3, 1, 5, 0, 2, 4]},
        {"name": "kind", "kind": "category", "values": list(kinds)},
    ]
    lab.show({"columns": columns}, data_view="held_out", held_out=0.9)
    assert set(lab.scene["function"]["labels"]) == set(kinds)
    assert len(lab.cells("#data-scores")) >= 3


@pytest.mark.parametrize(
    ("size", "caption", "gold"),
    [(200, "A batch holds all 24 examples", 0), (6, "reads 6 (SGD)", 6), (5, "up to 5 (SGD)", 4)],
)
def test_the_batch_is_described_as_it_is(lab, size, caption, gold):
    lab.show({"name": "spam", "n": 24}, data_view="batches", batch_size=size, steps=20)
    expect(lab.page.locator("#data-race")).to_contain_text(caption)
    assert lab.drawn("scatter", "scatter")["gold"] == gold
    assert lab.page.get_by_text("The gold points").count() == bool(gold)


def test_a_noisy_run_is_not_called_gd_and_newton_is_not_said_to_use_batches(lab):
    lab.show({"name": "spam", "n": 24}, data_view="batches", batch_size=6, noise=0.1)
    expect(lab.page.locator("#data-race")).to_contain_text("all 24 (full data)")
    lab.dispatch("chooseOptimizer", "newton")
    expect(lab.page.locator("#data-race")).not_to_contain_text("reads")
    expect(lab.page.locator("#panel-data")).to_contain_text("cannot use batches")


def test_a_penalised_loss_says_so(lab):
    lab.show({"name": "iris"})
    expect(lab.page.locator("#data-stage")).to_contain_text("Cross-entropy + L2 penalty")
    expect(lab.page.locator("#data-score")).to_contain_text("loss + penalty")
    lab.unfold("Weights")
    expect(lab.page.locator("#panel-data")).to_contain_text("other weights that are as good")


def test_no_switch_offers_an_exact_fit_that_does_not_exist(lab):
    lab.show({"name": "spam"})
    lab.page.locator("#panel-data summary", has_text="More").click()
    for name, offered in (("overlapping", True), ("separable", False), ("xor", False)):
        lab.show({"name": name})
        assert lab.page.get_by_text("Draw the exact fit").is_visible() == offered


def test_a_curve_that_rounding_has_spoilt_is_not_called_exact(lab):
    x = np.linspace(172, 231, 60)
    columns = [
        {"name": name, "kind": "number", "values": values.tolist()}
        for name, values in (("x", x), ("y", x + 20 * np.sin(x)))
    ]
    for standardize, label in ((True, "exact"), (False, "spoilt by rounding")):
        model = {"model": "least_squares", "degree": 14, "standardize": standardize}
        lab.show({"columns": columns}, data_model=model, steps=2)
        texts = set(lab.drawn("scatter", "scatter")["texts"])
        assert texts & {"exact", "spoilt by rounding"} == {label}
    lab.press("Held out")
    expect(lab.page.locator("#data-degrees")).to_contain_text("until rounding spoils it")


def test_regret_says_where_a_sample_has_no_single_minimiser(lab):
    lab.show({"generator": "noisy_curve", "n": 10}, data_view="regret", data_model={"degree": 11})
    expect(lab.page.locator("#panel-data")).to_contain_text("Other weights may fit this sample")
    lab.show({"generator": "two_clouds", "n": 10, "seed": 2}, data_view="regret")
    expect(lab.page.locator("#data-truth")).to_contain_text("this sample has no f̂")
    expect(lab.page.locator("#panel-data")).to_contain_text("has infinite regret")
    # A penalty would help, but this view takes none.
    expect(lab.page.locator("#try-it", has_text="penalty")).to_be_hidden()


def test_optimizers_that_scale_the_plain_gradient_share_a_rate(lab):
    lab.show({"name": "spam"}, learning_rate=0.3, panel="descend")
    lab.choose("Optimizer", "nesterov")
    assert lab.scene["learning_rate"] == 0.3
    lab.choose("Optimizer", "adam")
    assert lab.scene["learning_rate"] != 0.3
