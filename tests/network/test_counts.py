"""A counted row, of a network or a sample, is the same as that many copies."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.network import Network, Optimiser, Sample, gram, jacobian, leaky_relu, relu, softplus, train

counts = st.lists(st.integers(1, 5), min_size=1, max_size=6)


def assert_same_run(first, second):
    for name in ("risk", "drift", "distance"):
        np.testing.assert_allclose(getattr(first, name), getattr(second, name), rtol=1e-10, atol=1e-12)
    assert first.flips == second.flips


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    neurons=counts,
    points=counts,
    dim=st.integers(1, 4),
    seed=st.integers(0, 2**32),
    activation=st.sampled_from([relu, leaky_relu(0.3), softplus]),
    optimiser=st.sampled_from([Optimiser(), Optimiser(0.5, 0.1, 0.3)]),
)
def test_grouped_equals_expanded(neurons, points, dim, seed, activation, optimiser, random_sample):
    rows, sample = Network.gaussian(len(neurons), dim, seed, False), random_sample(len(points), dim, seed, points)
    grouped = Network(rows.weights, rows.signs, neurons)
    expanded = Network(rows.weights.repeat(neurons, axis=0), rows.signs.repeat(neurons))
    repeated = Sample(sample.inputs.repeat(points, axis=0), sample.labels.repeat(points))
    options = {"step_size": 1.5, "steps": 10, "activation": activation, "optimiser": optimiser}
    assert_same_run(train(grouped, sample, **options), train(expanded, repeated, **options))
    features = jacobian(grouped, sample.inputs)
    np.testing.assert_allclose(features @ features.T, gram(expanded, sample.inputs), atol=1e-14)


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize(("n", "dim"), [(1, 1), (4, 3), (8, 3), (20, 2)])
def test_merging_keeps_the_run(n, dim, symmetric, random_sample):
    net, sample = Network.gaussian(40_000, dim, 0, symmetric), random_sample(n, dim)
    merged = net.merged(sample.inputs, 0.02)
    assert (merged.width, merged.kind, merged.symmetric) == (40_000, "gaussian", symmetric)
    assert len(merged.weights) < 20_000
    run = train(net, sample, step_size=0.5, steps=10)
    assert run.drift.max() < 0.02
    assert run.flips > 0
    assert_same_run(run, train(merged, sample, step_size=0.5, steps=10))


def test_merging_keeps_offsets_and_huge_counts(random_sample):
    sample = random_sample(5, 3)
    net = Network.stratified(10**36, sample.inputs, [3e-18, 1e-6], 0)
    merged = net.merged(sample.inputs, 1e-16)
    assert merged.width == 10**36
    assert len(merged.weights) < 200
    assert_same_run(*(train(each, sample, step_size=1, steps=20) for each in (net, merged)))


def test_counts_are_exact_beyond_float64():
    sample = Sample([[1], [-1]], [1, -1], [10**36 + 1, 3 * 10**36])
    assert sample.size == 4 * 10**36 + 1
    assert sample.shares.tolist() == [0.25, 0.75]
    assert Network([[1], [2]], [1, -1], np.array([2**62 + 1, 2**62])).width == 2**63 + 1
