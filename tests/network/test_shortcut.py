"""The accelerator changes the time alone: every record of `train` equals that of the plain loop."""

import tracemalloc
from itertools import repeat

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from lemmacheck.network import (
    Distribution,
    Network,
    Optimiser,
    Sample,
    leaky_relu,
    linexp,
    logistic,
    noisy_xor,
    relu,
    softplus,
    squared,
    train,
)
from lemmacheck.network.descent import iterates
from lemmacheck.network.fast import descent, planning
from lemmacheck.network.fast.passes import Passes
from lemmacheck.network.fast.regions import Region
from lemmacheck.network.optimisers import GRADIENT_DESCENT


def assert_equals_plain_loop(
    net, sample, loss, eta, steps, population=None, activation=relu, optimiser=GRADIENT_DESCENT, batches=None
):
    options = {"population": population, "activation": activation, "optimiser": optimiser, "batches": batches}
    run = train(net, sample, loss, step_size=eta, steps=steps, **options)

    others, n = population or sample, len(sample.inputs)
    layer, unseen = (net.layer(each.inputs, activation) for each in (sample, others))
    initial, initial_unseen = (net.initial_outputs(each.inputs, activation) for each in (sample, others))
    shares = repeat(sample.shares) if batches is None else (np.bincount(b, minlength=n) / len(b) for b in batches)
    path = iterates(layer, net.root * net.weights, sample.labels, shares, loss.slope, eta, steps, optimiser, initial)
    expected = []
    for moves, margins in path:
        unseen_margins = others.labels * (initial_unseen + unseen.outputs(unseen.change(moves)))
        risks = [sample.shares @ loss.value(margins), others.shares @ loss.value(unseen_margins)]
        squares = (moves**2).sum(axis=1)
        expected.append([*risks, squares.max() ** 0.5, (net.shares @ squares) ** 0.5])

    records = [run.risk, run.population_risk if population else run.risk, run.drift * net.root, run.distance]
    np.testing.assert_allclose(records, np.transpose(expected), rtol=1e-10, atol=1e-10)
    np.testing.assert_allclose(run.moves, moves, rtol=1e-10, atol=1e-10)


@pytest.fixture
def folded(monkeypatch):
    """How many rows each fold took."""
    sizes, fold = [], descent.fold_far_rows

    def spy(*arguments):
        result = fold(*arguments)
        sizes.append(result[1].sum())
        return result

    monkeypatch.setattr(descent, "fold_far_rows", spy)
    return sizes


@pytest.mark.parametrize("activation", [relu, leaky_relu(0.2), softplus], ids=lambda activation: activation.name)
@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize(
    "optimiser",
    [
        Optimiser(0.5),
        Optimiser(weight_decay=0.1),
        Optimiser(radius=0.2),
        Optimiser(0.5, 0.1, 2, 3),
        Optimiser(batch_size=3),
    ],
)
def test_every_optimiser(optimiser, symmetric, activation, random_sample):
    batches = np.random.default_rng(0).integers(9, size=(8, 3)) if optimiser.batch_size else None
    net, sample = Network.gaussian(2000, 3, 0, symmetric), random_sample(9, 3)
    assert_equals_plain_loop(net, sample, logistic, 2, 8, None, activation, optimiser, batches)


@pytest.mark.parametrize(
    ("width", "n", "dim", "eta", "steps"),
    [(2**12, 40, 10, 1, 150), (2**16, 5, 3, 3, 60), (2**16, 2, 2, 1, 50), (2**16, 1, 1, 1, 50), (2**13, 9, 30, 9, 60)],
)
def test_gaussian_networks(width, n, dim, eta, steps, folded, random_sample):
    assert_equals_plain_loop(Network.gaussian(width, dim, 0), random_sample(n, dim), logistic, eta, steps)
    assert max(folded) > width / 2


@pytest.mark.parametrize("power", [8, 30])
def test_grouped_networks_and_their_population(power, folded):
    data = noisy_xor(6)
    sample = data.draw(40, 0)
    net = Network.stratified(10**power, data.inputs, [3 / 10 ** (power / 2), 1e-3], 0, bulk=256)
    assert_equals_plain_loop(net, sample, logistic, 3, 400, data)
    assert max(folded) > 256


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    n=st.integers(3, 12),
    dim=st.integers(1, 6),
    loss=st.sampled_from([logistic, linexp, squared]),
    eta=st.sampled_from([0.01, 0.5, 3]),
    steps=st.integers(0, 40),
    symmetric=st.booleans(),
    scale=st.sampled_from([1, 0.2]),
    seed=st.integers(0, 2**32),
)
def test_however_badly_it_is_planned(n, dim, loss, eta, steps, symmetric, scale, seed, random_sample):
    """Regions of any length, direction and radius, nested at random, so that most are left early."""
    rng = np.random.default_rng(seed)

    def plan(rows, geometry, previous, last, widening, most_steps):
        if rng.random() < 0.2:
            return None
        end = last * rng.uniform(-2, 20) * rng.normal(1, 0.1, n)
        radius = (geometry.largest_change(end) + 1e-9) * 10 ** rng.uniform(-2, 0.5)
        return planning.Plan(Region(end, radius), int(rng.integers(1, most_steps + 1)))

    drawn = Network.gaussian(3000, dim, seed, symmetric)
    sample, others = random_sample(n, dim, seed), random_sample(rng.choice([1, 20]), dim, seed + 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(planning, "plan", plan)
        net, population = Network(scale * drawn.weights, drawn.signs), Distribution(others.inputs, others.labels)
        assert_equals_plain_loop(net, sample, loss, eta, steps, population)


def test_a_sample_with_no_gradient(folded):
    assert_equals_plain_loop(Network.gaussian(2**14, 2, 0), Sample([[0.6, 0.8]] * 2, [1, -1]), logistic, 1, 50)
    assert folded


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_run_that_diverges_ends_and_shows_it(random_sample):
    run = train(Network.gaussian(2**12, 3, 0), random_sample(4, 3), squared, step_size=1e4, steps=300)
    assert not np.isfinite(run.risk[-1])


def test_the_number_of_threads_changes_no_digit(random_sample):
    runs = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            runs.append(train(Network.gaussian(2**15, 5, 0), random_sample(40, 5), step_size=1, steps=20))
    assert np.array_equal(runs[0].moves, runs[1].moves)
    assert np.array_equal(runs[0].risk, runs[1].risk)


@pytest.mark.parametrize(("optimiser", "steps"), [(Optimiser(), 40), (Optimiser(batch_size=8), 3)])
def test_memory_holds_neither_m_by_n_nor_m_by_t(optimiser, steps, random_sample):
    net, sample = Network.gaussian(2**18, 8, 0), random_sample(64, 8)
    with threadpool_limits(1):
        tracemalloc.start()
        train(net, sample, step_size=1, steps=steps, optimiser=optimiser)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < 2 * net.weights.nbytes + 16e6


@pytest.mark.parametrize(("width", "n", "dim"), [(300, 300, 7), (200, 700, 60), (64, 1100, 3), (2**12, 3, 200)])
def test_each_way_of_cutting_the_rows_into_blocks(width, n, dim, random_sample):
    assert_equals_plain_loop(Network.gaussian(width, dim, 0), random_sample(n, dim), logistic, 2, 6)


@pytest.mark.parametrize("activation", [relu, leaky_relu(0.2), softplus], ids=lambda activation: activation.name)
@pytest.mark.parametrize("count", [1, 10**9], ids=["plain", "counted"])
@pytest.mark.parametrize(("n", "others"), [(8, 40), (8, 1100), (1100, 8)])
def test_a_sample_or_a_population_of_any_size(n, others, count, activation, random_sample):
    drawn, unseen = Network.gaussian(2000, 3, 0), random_sample(others, 3, 1)
    net, population = Network(drawn.weights, drawn.signs, [count] * 2000), Distribution(unseen.inputs, unseen.labels)
    assert_equals_plain_loop(net, random_sample(n, 3), logistic, 2, 3, population, activation)


def test_a_wide_symmetric_network_is_folded_from_its_first_step(monkeypatch, random_sample):
    stepped, forward = [], Passes.forward
    monkeypatch.setattr(Passes, "forward", lambda self, moves: stepped.append(len(moves)) or forward(self, moves))
    assert_equals_plain_loop(Network.gaussian(2**16, 4, 0), random_sample(12, 4), logistic, 1, 20)
    assert 0 < max(stepped) < 2**13
