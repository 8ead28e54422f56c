import numpy as np
import pytest

from descent_lab.schema.model_spec import ModelSpec


@pytest.fixture
def model():
    def build(name, features, labels, **settings):
        listed = {"features": np.asarray(features).tolist(), "labels": np.asarray(labels).tolist()}
        return ModelSpec(model=name, **listed, **settings).objective()

    return build


@pytest.fixture
def noisy_classes():
    """Overlapping classes, drawn from a softmax model."""

    def draw(rows, features, classes=2, seed=0):
        random = np.random.default_rng(seed)
        table = random.normal(size=(rows, features))
        scores = table @ random.normal(size=(features, classes)) / np.sqrt(features)
        return table, (scores + random.gumbel(size=scores.shape)).argmax(axis=1)

    return draw
