"""Seeded formulas as people type, paste and mistype them."""

import random

from tests.random_formulas import random_formula

_NUMBERS = [
    *["0", "1", "2", "3", "10", "0.5", ".25", "pi", "e", "π", "1/3", "1000", "709.8"],
    *["1e-9", "1e9", "1e-300", "1e300", "5e-324", "1.7e308", "9007199254740993", "9" * 60],
]
_CALLS = [
    *["sqrt", "cbrt", "exp", "log", "ln", "log2", "log10", "sin", "cos", "tan", "asin", "acos"],
    *["atan", "sinh", "cosh", "tanh", "sigmoid", "softplus", "abs", "relu", "sign", "np.exp"],
]
_SHAPES = [
    *["{a} + {b}", "{a} - {b}", "{a} − {b}", "{a}*{b}", "{a}·{b}", "({a})({b})", "{a}/({b})"],
    *["({a})^({b})", "({a})^{n}", "({a})**-{n}", "({a})^2", "({a})²", "({a})^(2/3)", "{n}({a})"],
    *["-{a}", "|{a}|", "√({a})", "{f}({a})", "{f}({a})", "{f} {a}", "{f}^2({a})", "e^({a})"],
    *["max({a}, {b})", "min({a}, {b})", "log(1 + exp({a}))", "log(exp({a}) + exp({b}))"],
    *["\\frac{{{a}}}{{{b}}}", "\\sqrt[{n}]{{{a}}}", "\\left({a}\\right)", "({a})^{{{b}}}"],
]
_DEBRIS = [
    *"()[]{}|^_*/+-=,.;:!'\"$\\<&% \n\t\0e0x²⁻₁√θ∞½٣𝑥\u200b\u202e",
    *["**", "f(x)=", "f(", "\\left", "\\right", "\\frac", "\\sqrt", "sin", "np.", "1e", "x_{"],
    *["lambda ", "<script>", "^-1", "^9^9^9", "log_"],
]


def _typed(rng, names, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(names if rng.random() < 0.7 else _NUMBERS)
    a, b = (_typed(rng, names, depth - 1) for _ in "ab")
    return rng.choice(_SHAPES).format(a=a, b=b, n=rng.choice(_NUMBERS), f=rng.choice(_CALLS))


def typed_formula(rng, names):
    return _typed(rng, names, rng.choice([1, 2, 2, 3, 4]))


def mangled(rng, text):
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(text))
        insert = rng.choice(_DEBRIS) * rng.choice([0, 1, 1, 1, 1, 2, 250])
        text = text[:at] + insert + text[at + rng.choice([0, 0, 1, 3]) :]
    return text


def random_text(seed):
    rng = random.Random(seed)
    if rng.random() < 0.1:
        return random_formula(seed).text
    text = typed_formula(rng, rng.choice([["x"], ["x", "y"], ["w_1", "w₂", "w[3]"], ["θ"]]))
    return mangled(rng, text) if rng.random() < 0.75 else text
