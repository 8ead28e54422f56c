import pytest

import descent_lab as dl
from descent_lab.optimizers.registry import OPTIMIZERS


def written(**request):
    return ["".join(line.latex.split()) for line in dl.update_rule(**request).lines]


@pytest.mark.parametrize(
    ("variables", "point", "plain"),
    [
        (["x", "y"], "x", "x"),
        (["w0", "w1", "w2"], "w", "w"),
        (["theta0", "theta1"], r"\theta", "θ"),
        (["y"], "y", "y"),
        (["w", "b"], "(w,b)", "(w, b)"),
    ],
)
def test_the_rule_moves_the_functions_own_variables(variables, point, plain):
    assert written(variables=variables) == [rf"{point}\leftarrow{point}-\eta\cdotg"]
    assert dl.update_rule(variables=variables).point == plain


def test_the_optimizers_letter_gives_way_to_a_variable():
    assert written(optimizer="momentum", variables=["v"]) == [
        r"\tilde{v}\leftarrow\beta\cdot\tilde{v}+g",
        r"v\leftarrowv-\eta\cdot\tilde{v}",
    ]


def test_weight_decay_is_written_where_it_acts():
    assert written(variables=["w"], weight_decay=0.1)[0] == r"g\leftarrowg+\lambda\cdotw"


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_no_rule_keeps_an_x(optimizer):
    for variables in (["w0", "w1"], ["a_b_c_d"], list("gmvsab")):
        lines = dl.update_rule(optimizer=optimizer, variables=variables).lines
        assert not any("<mi>x</mi>" in line.mathml for line in lines)


def test_a_name_is_not_markup():
    with pytest.raises(dl.InvalidInput):
        dl.update_rule(variables=["<b>"])


def test_a_worked_step_names_its_variable():
    step = dl.step("θ0^2 + θ1^2", start=[1, 2], learning_rate=0.1, variable="theta1")
    assert step.lines[-1].rule.latex.startswith(r"\theta_{1} \leftarrow \theta_{1}")


def test_sentences_do_not_spell_out_greek_letters():
    with pytest.raises(dl.InvalidInput, match="θ₀ = -1"):
        dl.trajectory("log(theta0)", start=[-1])
