import numpy as np
import pytest
from scipy.optimize import minimize

from lemmacheck.network import Network, Sample, gram, logistic, noisy_xor
from lemmacheck.network.margin import best_reference, ntk_margin, tangent_kernel


def test_the_kernel_is_the_limit_of_the_gram_matrix(random_sample):
    inputs = random_sample(6, 3).inputs
    finite = gram(Network.gaussian(10**6, 3, 0, symmetric=False), inputs)
    np.testing.assert_allclose(tangent_kernel(inputs), finite, atol=5 * 0.5 / 1000)


@pytest.mark.parametrize("angle", [1e-9, 1e-4, 1, np.pi / 2, np.pi - 1e-9, np.pi])
def test_two_points_have_the_margin_of_their_midpoint(angle):
    low, high, _ = ntk_margin(Sample([[1, 0], [np.cos(angle), np.sin(angle)]], [1, -1]))
    expected = np.sqrt((2 * np.sin(angle / 2) ** 2 + np.cos(angle) * angle / np.pi) / 4)
    assert low <= expected <= high
    assert high - low < 3e-13 / expected


def test_xor_is_above_the_margin_that_the_paper_cites():
    low, high, _ = ntk_margin(noisy_xor(5))
    assert 1 / (60 * 5) < low <= high < low + 1e-9


@pytest.mark.parametrize(
    ("degrees", "labels"),
    [([0, 0, 90], [1, -1, 1]), ([0, 60, 120, 180, 240, 300], [1, -1, 1, -1, 1, -1])],
    ids=["one input with both labels", "odd labels that no line separates"],
)
def test_not_separable(degrees, labels):
    angles = np.radians(degrees)
    low, high, separator = ntk_margin(Sample(np.column_stack([np.cos(angles), np.sin(angles)]), labels))
    assert (low, separator) == (0, None)
    assert high < 1e-6


def test_the_separator_separates_on_a_wide_network(random_sample):
    sample, net = random_sample(8, 4), Network.gaussian(400_000, 4, 0)
    low, _, separator = ntk_margin(sample)
    layer, moves = net.layer(sample.inputs), separator.moves(net)
    assert (sample.labels * layer.outputs(layer.change(moves))).min() == pytest.approx(low, rel=0.05)
    assert net.shares @ (moves**2).sum(axis=1) == pytest.approx(separator.norm**2, rel=0.05)
    assert separator.norm == pytest.approx(1)
    assert 1 < np.linalg.norm(moves, axis=1).max() <= separator.longest_row


def test_the_best_reference_minimises_c_s(random_sample):
    sample = random_sample(8, 3, counts=range(1, 9))
    features = np.linalg.cholesky(tangent_kernel(sample.inputs))
    found = minimize(lambda w: 3 * 50 * sample.shares @ logistic.value(sample.labels * (features @ w)) + w @ w, [0] * 8)
    best = best_reference(sample, 50)
    assert 3 * 50 * sample.shares @ logistic.value(best.margins) + best.norm**2 == pytest.approx(found.fun, rel=1e-8)
