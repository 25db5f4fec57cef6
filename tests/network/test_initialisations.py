import math

import numpy as np
import pytest
from scipy import stats

from lemmacheck.network import Network, Sample, gram, linearly_separable, noisy_xor, train

DATA = {
    "line": Sample([[1], [-1]], [1, -1]),
    "xor": noisy_xor(4).draw(500, 0),
    "plane": linearly_separable(24, 2, 0.3, 0).draw(500, 0),
}


def neurons_within(net, inputs, radius):
    return net.counts.astype(object) @ (np.abs(net.layer(inputs).start) <= radius * net.root).astype(object)


def test_gaussian_is_symmetric_and_standard_normal():
    net = Network.gaussian(20_000, 3, 0)
    assert np.array_equal(net.weights[:10_000], net.weights[10_000:])
    assert net.signs.tolist() == [1] * 10_000 + [-1] * 10_000
    assert stats.kstest(net.weights[:10_000].ravel(), "norm").pvalue > 1e-6
    assert np.array_equal(net.weights, Network.gaussian(20_000, 3, 0).weights)
    assert not np.array_equal(net.weights, Network.gaussian(20_000, 3, 1).weights)
    assert not Network.gaussian(20_000, 3, 0, symmetric=False).symmetric


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize(("power", "outer"), [(6, 0.05), (12, 1e-3), (24, 1e-6), (40, 1e-12)])
def test_stratified_has_gaussian_counts_and_flips(power, outer, data):
    sample, width = DATA[data], 10**power
    radii = [3 / width**0.5, outer]
    net = Network.stratified(width, sample.inputs, radii, 0)
    assert (net.width, net.kind, net.symmetric) == (width, "stratified", True)
    for radius in radii:
        expected = width * math.erf(radius / math.sqrt(2))
        # Rounding to whole pairs is far below a Gaussian draw's own deviation, which is the root of the count.
        error = np.abs(neurons_within(net, sample.inputs, radius) - expected).max()
        assert error <= math.sqrt(expected) + 1e-9 * expected
    run = train(net, sample, step_size=2, steps=30)
    assert run.risk[0] == pytest.approx(math.log(2), abs=1e-15)
    assert run.flips > 0.1 * width**0.5


def test_stratified_flips_and_learns_like_a_gaussian_draw():
    sample, width = DATA["xor"], 10**6
    nets = Network.gaussian(width, 4, 0), Network.stratified(width, sample.inputs, [3e-3, 0.05], 0, per_stratum=32)
    drawn, grouped = (train(net, sample, step_size=2, steps=30) for net in nets)
    assert grouped.flips == pytest.approx(drawn.flips, rel=0.2)
    # An entry is a mean of 1024 coin tosses.
    np.testing.assert_allclose(*(gram(net, sample.inputs) for net in nets), atol=4 * 0.5 / 32)


def test_hyperplanes_beyond_the_cap_hold_no_heavy_row(random_sample):
    inputs = random_sample(300, 6).inputs
    net = Network.stratified(10**20, inputs, [1e-4], 0, bulk=500, per_stratum=2, max_hyperplanes=10)
    assert len(net.weights) == 2 * (500 + 10 * 2)
    assert neurons_within(net, inputs[:10], 1e-4).min() > 0
    assert neurons_within(net, inputs, 1e-4).max() <= 2 * 1e-4 * 10**20 / math.sqrt(math.pi)


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize("power", [4, 36])
def test_adversarial_spends_its_budget_just_below_each_kink(power, data):
    sample, width = DATA[data], 10**power
    net = Network.adversarial(width, sample.inputs, width // 100, 0)
    assert (net.width, net.kind, net.symmetric) == (width, "adversarial", True)
    for radius in (1e-8 / net.root, 0.99):
        assert set(neurons_within(net, sample.inputs, radius)) == {width // 100}
    start = net.layer(sample.inputs[:1]).start
    assert (start[np.abs(start) < 1] < 0).all()
