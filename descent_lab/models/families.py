"""The six kinds of model: what each is made of, and what theory says about it."""

from dataclasses import dataclass
from typing import Literal

from descent_lab.models import losses

Name = Literal["logistic", "zero_one", "hinge", "least_squares", "softmax", "network"]


@dataclass(frozen=True)
class Family:
    loss: int
    latex: str  # the loss of example i
    convex_because: str | None = None


_LINEAR = ", and each score is linear in the weights, so their mean is convex everywhere."

FAMILIES: dict[Name, Family] = {
    "logistic": Family(
        losses.LOGISTIC,
        r"\left[\log\left(1+e^{w\cdot x_i}\right)-y_i\,w\cdot x_i\right]",
        "The log loss has second derivative p(1 − p) > 0 in the score" + _LINEAR,
    ),
    "zero_one": Family(losses.ZERO_ONE, r"\left[\left[w\cdot x_i>0\right]\neq y_i\right]"),
    "hinge": Family(
        losses.HINGE,
        r"\max\left(0,1-(2y_i-1)\,w\cdot x_i\right)",
        "The hinge loss is the larger of two straight lines in the score" + _LINEAR,
    ),
    "least_squares": Family(
        losses.SQUARED,
        r"\left(w\cdot x_i-y_i\right)^2",
        "The squared error is an upward parabola in the score" + _LINEAR,
    ),
    "softmax": Family(
        losses.SOFTMAX,
        r"\left[\log\sum_k e^{w_k\cdot x_i}-w_{y_i}\cdot x_i\right]",
        "The log of a sum of exponentials is convex in the scores" + _LINEAR,
    ),
    # With two classes it has one output and the logistic loss.
    "network": Family(losses.SOFTMAX, r"-\log p\left(y_i\mid V\tanh\left(Ux_i\right)\right)"),
}
