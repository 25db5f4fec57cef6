"""The adversary against ball arithmetic, and against the definition of the error that it maximises."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import kstest

from lemmacheck.bounds import Claim
from lemmacheck.bounds.formula import parse_expression
from lemmacheck.verification.harness.balls.ball import precision
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.chance import redrawn
from lemmacheck.verification.models.checking import read

(GOAL,) = read(Claim("probe", show="eps <= 1", probability="1 - delta", over="tangents"))


def drawn(width, radius, inputs=((1.0,),), draws=1):
    fixed = {"m": width, "R": radius, "sample.inputs": inputs}
    return redrawn([GOAL], [0], lambda name: np.array([fixed[name]]), draws, width)


def measure(scope, formula):
    return np.asarray(scope.value(parse_expression(formula))).astype(float).ravel()


@pytest.mark.parametrize("width", [1, 7, 200])
@pytest.mark.parametrize("radius", [0.01, 0.7, 30.0])
def test_floats_agree_with_balls(width, radius):
    scope = drawn(width, radius, [[1.0, 2.0], [0.0, -3.0]])
    for formula in ("eps_0", "eps", "kink_count(0.3)"):
        floats = measure(scope, formula)
        with precision(128):
            exact = measure(Scope.of(GOAL, scope.parameters, exact=True), formula)
        np.testing.assert_allclose(floats, exact, rtol=1e-9, atol=1e-12, err_msg=formula)


@pytest.mark.parametrize("radius", [0.3, 1.0, 3.0])
def test_the_adversary_against_every_set_of_neurons_that_could_move(radius):
    scope = drawn(8, radius)
    start, signs = scope["net.neurons"][0, :, 0], scope["net.signs"][0]
    sets = np.array(list(product((0, 1), repeat=8))[1:])
    outward = radius * np.sign(start) * sets / np.sqrt(sets.sum(1, keepdims=True))

    def error(V, W):
        return abs((np.maximum(V, 0) - np.maximum(W, 0) - (W >= 0) * (V - W)) @ signs).max(initial=0) / np.sqrt(8)

    across = -1.000001 * start * sets
    within = np.linalg.norm(across, axis=1) <= radius
    one_point = error(start - outward, start)
    two_points = error((start + outward)[within], (start + across)[within])
    assert measure(scope, "eps_0")[0] == pytest.approx(one_point)
    assert 0.8 * two_points <= measure(scope, "eps")[0] <= max(one_point, two_points) * (1 + 1e-12)


def test_the_error_at_the_initialisation_follows_its_limit():
    """The k-th nearest neuron of one sign is about k sqrt(2 pi)/m from its kink."""
    limit = 0.75 * (8 * np.pi) ** (-1 / 6) * 2 ** (4 / 3) * 16384 ** (-1 / 6)
    assert measure(drawn(16384, 2.0, draws=40), "eps_0").mean() == pytest.approx(limit, rel=0.02)


def test_the_neurons_are_independent_gaussians_with_fair_signs():
    scope = drawn(4000, 1.0)
    rows, signs = scope["net.neurons"].ravel(), scope["net.signs"].ravel()
    assert len(set(rows)) == 4000 and kstest(rows, "norm").pvalue > 1e-6
    assert set(signs) == {-1, 1} and abs(signs.sum()) < 5 * np.sqrt(4000)
