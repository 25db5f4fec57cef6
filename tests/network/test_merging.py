"""A merged network gives the original's numbers, or refuses."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.network import Network, Optimiser, Sample, gram, jacobian, leaky_relu, relu, softplus, train
from lemmacheck.network.data import linearly_separable
from lemmacheck.network.margin import ntk_margin

SAMPLE, OTHER = Sample([[0.6, 0.8], [1, 0]], [1, -1]), Sample([[0, 1]], [1])
NET = Network.gaussian(2000, 2, 0)
MERGED = NET.merged(SAMPLE.inputs, 0.05)


def run(net=MERGED, sample=SAMPLE, **changes):
    return train(net, sample, **{"step_size": 1, "steps": 2} | changes)


REFUSED = {
    "past its reach": (lambda: run(steps=200), "merged for a reach of 0.05"),
    "past its reach and back": (lambda: run(step_size=9, optimiser=Optimiser(0.9)), "merged for a reach"),
    "another sample": (lambda: run(sample=OTHER), "merged on other inputs"),
    "another population": (lambda: run(population=OTHER), "merged on other inputs"),
    "weight decay": (lambda: run(optimiser=Optimiser(weight_decay=1e-3)), "Weight decay"),
    "a smooth activation": (lambda: run(activation=softplus), "not softplus"),
    "merged again, wider": (lambda: run(MERGED.merged(SAMPLE.inputs, 0.5), steps=30), "reach of 0.05"),
    "merged again, narrower": (lambda: run(MERGED.merged(SAMPLE.inputs, 1e-4)), "reach of 0.0001"),
    "merged again on more inputs": (lambda: MERGED.merged(OTHER.inputs, 0.05), "merged on other inputs"),
    "merged again on fewer inputs": (lambda: run(MERGED.merged(SAMPLE.inputs[:1], 0.05)), "merged on other inputs"),
    "gram on other inputs": (lambda: gram(MERGED, OTHER.inputs), "merged on other inputs"),
    "gram of a smooth activation": (lambda: gram(MERGED, SAMPLE.inputs, activation=softplus), "not softplus"),
    "gram past its reach": (lambda: gram(MERGED, SAMPLE.inputs, 0 * MERGED.weights + 9), "merged for a reach"),
    "jacobian on other inputs": (lambda: jacobian(MERGED, OTHER.inputs), "merged on other inputs"),
    "a layer on other inputs": (lambda: MERGED.layer(OTHER.inputs), "merged on other inputs"),
    "a model past its reach": (lambda: ntk_margin(SAMPLE)[2].moves(NET.merged(SAMPLE.inputs, 1e-3)), "for a reach"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_use_that_merging_does_not_keep_is_refused(case):
    call, cause = REFUSED[case]
    with pytest.raises(ValueError, match=cause):
        call()


def test_fewer_inputs_and_their_negatives_are_kept():
    sample = Sample([[-0.6, -0.8]], [1])
    np.testing.assert_allclose(run(sample=sample).risk, run(NET, sample).risk, rtol=1e-12)
    np.testing.assert_allclose(gram(MERGED, sample.inputs), gram(NET, sample.inputs), rtol=1e-12)


def test_a_reach_that_merges_nothing_restricts_nothing():
    assert run(NET.merged(SAMPLE.inputs, 100), OTHER).risk.tolist() == run(NET, OTHER).risk.tolist()


@pytest.mark.parametrize("seed", range(8))
def test_a_row_too_near_a_kink_for_float64_keeps_its_side(seed, random_sample):
    """The row is 1e-19 above the kink. Rounded to float64, it is as likely to lie below."""
    sample, row = random_sample(1, 3, seed), np.random.default_rng(seed).standard_normal(3)
    net = Network([row] * 2, [1, -1], [10**40 // 2] * 2, normals=[sample.inputs[0]] * 2, offsets=[10, 10])
    risk = run(net.merged(sample.inputs, 5e-20), sample).risk
    assert risk.tolist() == run(net, sample).risk.tolist()
    assert risk[-1] < risk[0]


def test_any_run_is_the_originals_or_refused(random_sample):
    outcomes = []

    @settings(derandomize=True, deadline=None, max_examples=80)
    @given(
        seed=st.integers(0, 2**32),
        symmetric=st.booleans(),
        reach=st.sampled_from([0.003, 0.03, 0.3]),
        steps=st.integers(1, 60),
        activation=st.sampled_from([relu, leaky_relu(0.3)]),
        optimiser=st.sampled_from([Optimiser(), Optimiser(0.7), Optimiser(radius=1), Optimiser(batch_size=2)]),
    )
    def compare(seed, symmetric, reach, **options):
        net, sample = Network.gaussian(600, 3, seed, symmetric), random_sample(3, 3, seed)
        original, merged = run(net, sample, **options), net.merged(sample.inputs, reach)
        outcomes.append(original.drift.max() < reach)
        if outcomes[-1]:
            np.testing.assert_allclose(run(merged, sample, **options).risk, original.risk, rtol=1e-10)
        else:
            with pytest.raises(ValueError, match="merged for a reach"):
                run(merged, sample, **options)

    compare()
    assert min(outcomes.count(True), outcomes.count(False)) >= 10


def test_a_network_that_is_merged_as_it_is_drawn_is_the_gaussian_one(monkeypatch):
    monkeypatch.setattr("lemmacheck.network.model._DRAWN_AT_ONCE", 9000)
    data = linearly_separable(16, 4, 0.5, seed=0)
    sample, radius = data.draw(40, seed=0), 0.2
    whole = Network.gaussian(40_000, 4, seed=3)
    merged = Network.merged_gaussian(40_000, data.inputs, 0.02, seed=3, radii=[radius])
    assert (merged.width, merged.kind, merged.symmetric) == (whole.width, "gaussian", True)
    assert len(merged.signs) < len(whole.signs) / 2
    near = [net.counts @ (abs(net.weights @ data.inputs.T) <= radius) for net in (whole, merged)]
    np.testing.assert_array_equal(*near)
    runs = [train(net, sample, step_size=0.5, steps=6) for net in (whole, merged)]
    np.testing.assert_allclose(runs[0].risk, runs[1].risk, rtol=1e-12)
    assert runs[0].flips == runs[1].flips > 0
