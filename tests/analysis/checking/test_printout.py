import numpy as np
import pytest

import descent_lab as dl

BOWL = "x^2 + x*y + 3y^2"
RUN = [[2, 1], [1.5, 0.2], [1.18, -0.07]]
VALUES = [9, 2.67, 1.3245]


def lines(template, first=0):
    rows = enumerate(zip(RUN, VALUES, strict=True), first)
    return "\n".join(template.format(t=t, x=p[0], y=p[1], p=np.array(p), f=f) for t, (p, f) in rows)


@pytest.mark.parametrize(
    "text",
    [
        str(RUN),
        f"history = {RUN}",
        str([tuple(p) for p in RUN]),
        str(np.array(RUN)),
        repr(np.array(RUN, np.float32)),
        str(np.array(RUN).T),
        str(np.array(RUN)[..., None]),
        str([np.array(p) for p in RUN]),
        str([[np.float64(x) for x in p] for p in RUN]),
        ", ".join(f"tensor({list(p)}, dtype=torch.float64, grad_fn=<MulBackward0>)" for p in RUN),
        str([{"x": x, "y": y} for x, y in RUN]),
        str([(t, np.array(p)) for t, p in enumerate(RUN)]),
        lines("{p}"),
        lines("{x},{y}"),
        lines("{x:.18e} {y:.18e}"),
        lines("{x};{y}").replace(".", ","),
        lines("{t} {p} {f}"),
        lines("{t}: ({x}, {y})").replace("-", "−"),
        lines("step {t}: x = {p}"),
        lines("step {t}: x = {x}, y = {y}, f(x, y) = {f}", first=1),
        lines("Epoch {t}/20, loss: {f}, w: {p}"),
        lines("iter {t:02} | y={y} | x={x} | grad = [1, 2]"),
        lines("x_{t} = {p}"),
        lines("x[{t}] = {p}"),
        "Running gradient descent...\n" + lines("step {t}: x = {p}") + "\nDone after 2 steps.",
        "Start: x = [2, 1]\nstep 1: x = [1.5, 0.2]\nstep 2: x = [1.18, -0.07]",
        "      x     y\n" + lines("{t}  {x}  {y}"),
        ",y,x\n" + lines("{t},{y},{x}"),
        "\ufeffstep,x,y,f,df/dx,df/dy\r\n" + lines("{t},{x},{y},{f},,\r"),
    ],
)
def test_printouts_give_the_same_points(text):
    result = dl.check(BOWL, text, learning_rate=0.1)
    assert result.points.tolist() == RUN
    assert result.agrees


@pytest.mark.parametrize(
    "text", ["[2, 1.6, 1.28]", "2\n1.6\n1.28", "2, 1.6, 1.28", "w0 = 2\nw1 = 1.6\nw2 = 1.28"]
)
def test_one_variable_needs_no_rows(text):
    assert dl.check("w^2", text, learning_rate=0.1).points.tolist() == [[2], [1.6], [1.28]]


def test_a_run_may_be_printed_every_ten_steps():
    def printed(factor):
        return "\n".join(f"iteration {t}: w = {2 * factor**t:.4f}" for t in range(0, 50, 10))

    assert dl.check("w^2", printed(0.98), learning_rate=0.01).agrees
    halved = dl.check("w^2", printed(0.99), learning_rate=0.01)
    assert (halved.diagnosis, halved.step, halved.row) == ("scale", 10, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "No points"),
        ("hello", "No points"),
        ("[]", "No points"),
        (str(np.ones((2000, 2))), "leaves numbers out"),
        ("1,2\n3,4\n5\n6,7", "Row 3 has 1 number"),
        ("[[1, 2], [3, 4], [5]]", "Row 3 has 1 number"),
        ("1.5,2,3\n4,5,6", "one number for each variable"),
        ("[2, 1]", "no step to check"),
    ],
)
def test_unreadable_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(dl.InvalidInput, match=cause):
        dl.check(BOWL, text, learning_rate=0.1)
