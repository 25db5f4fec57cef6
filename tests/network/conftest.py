import numpy as np
import pytest

from lemmacheck.network import Sample


@pytest.fixture(scope="session")
def random_sample():
    """Unit inputs with random labels."""

    def draw(n, dim, seed=0, counts=None):
        rng = np.random.default_rng([seed, 1])
        X = rng.standard_normal((n, dim))
        return Sample(X / np.linalg.norm(X, axis=1, keepdims=True), rng.choice([-1, 1], n), counts)

    return draw
