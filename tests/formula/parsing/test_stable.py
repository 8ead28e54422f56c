import mpmath
import numpy as np
import pytest
from mpmath import cosh, exp, log

from descent_lab.formula.formula import formula_from


def sigmoid(z):
    return 1 / (1 + exp(-z))


CASES = {
    "log(1+exp(z))": lambda z: log(1 + exp(z)),
    "ln(e^-z + 1)": lambda z: log(exp(-z) + 1),
    "log1p(1/exp(2z))": lambda z: log(1 + exp(-2 * z)),
    "log2(1 + 2^z)": lambda z: log(1 + 2**z, 2),
    "log(e^z + 3 + 0.5e^(-z))": lambda z: log(exp(z) + 3 + exp(-z) / 2),
    "log((e^z + e^(2z))/2)": lambda z: log((exp(z) + exp(2 * z)) / 2),
    "log(cosh z)": lambda z: log(cosh(z)),
    "log(exp(-z^2/2)/sqrt(2pi))": lambda z: -z * z / 2 - log(2 * mpmath.pi) / 2,
    "1/(1+exp(-z))": sigmoid,
    "(exp(-z)+1)^-1": sigmoid,
    "exp(z)/(1+exp(z))": sigmoid,
    "z/(1+e^-z)": lambda z: z * sigmoid(z),
    "5/(2+3exp(z))": lambda z: 5 / (2 + 3 * exp(z)),
    "1/(2(1+e^z))": lambda z: sigmoid(-z) / 2,
    "e^z/(1+e^z)^2": lambda z: sigmoid(z) * sigmoid(-z),
    "(e^z - e^-z)/(e^z + e^-z)": mpmath.tanh,
    "-log(e^z/(e^z + e^(2z) + 1))": lambda z: log(exp(z) + exp(2 * z) + 1) - z,
    "-0.3log(1/(1+e^-z)) - 0.7log(1 - 1/(1+e^-z))": (
        lambda z: -0.3 * log(sigmoid(z)) - 0.7 * log(sigmoid(-z))
    ),
    "log(sigmoid(z)) + 2log(-sigmoid(z) + 1)": lambda z: log(sigmoid(z)) + 2 * log(sigmoid(-z)),
    "log(1 - e^z/(1+e^z))": lambda z: log(sigmoid(-z)),
}


@pytest.mark.parametrize("text", CASES)
def test_value_and_slope_survive_large_arguments(text):
    points = [-1000, -40, -0.5, 0, 2, 40, 1000]
    formula, at = formula_from(text), np.array(points, dtype=float)[:, None]
    with mpmath.workdps(50):
        values = [float(CASES[text](mpmath.mpf(z))) for z in points]
        slopes = [float(mpmath.diff(CASES[text], z)) for z in points]
    assert formula.values(at) == pytest.approx(values, rel=1e-12, abs=1e-15)
    assert formula.gradients(at)[1][:, 0] == pytest.approx(slopes, rel=1e-12, abs=1e-15)


@pytest.mark.parametrize("text", ["log(1 - e^z)", "log(z + e^-z - 5)", "log(1 + e^sqrt(-z))"])
def test_a_rewrite_keeps_the_domain(text):
    assert np.isnan(formula_from(text).values(np.ones((1, 1)))[0])
