import pytest


# On w² from 2 at a rate of 0.1, the slope after n steps is 4 · 0.8ⁿ.
@pytest.mark.parametrize(
    ("steps", "ending"),
    [
        (10, "has run out of steps, and the gradient's length is 0.429."),
        (53, "is nearly at rest: the gradient's length is 2.92e-05."),
    ],
)
def test_a_run_that_is_cut_short_says_how_near_rest_it_is(client, steps, ending):
    body = {"function": "w^2", "start": [2], "learning_rate": 0.1, "steps": steps}
    assert client.post("/trajectory", json=body).json()["message"].endswith(ending)
