"""The engine against autograd, which is given the paper's network and differentiates it by itself."""

import autograd
import autograd.numpy as anp
import numpy as np
import pytest

from lemmacheck.network import (
    Distribution,
    Network,
    Optimiser,
    Sample,
    gram,
    jacobian,
    leaky_relu,
    relu,
    softplus,
    train,
)
from lemmacheck.network.losses import LOSSES

ACTIVATIONS = {
    "relu": (relu, lambda z: anp.where(z >= 0, z, 0.0)),
    "leaky": (leaky_relu(0.2), lambda z: anp.where(z >= 0, z, 0.2 * z)),
    "softplus": (softplus, lambda z: anp.log1p(anp.exp(z))),
}
CURVES = {
    "logistic": lambda a: anp.log1p(anp.exp(-a)),
    "linexp": lambda a: anp.where(a > 0, anp.exp(-a), 1 - a),
    "polynomial-tail": lambda a: anp.where(a > 0, 1 / (1 + anp.abs(a)), 1 - a),
    "quadratic": lambda a: 1 + a**2,
    "squared": lambda a: (1 - a) ** 2 / 2,
}
OPTIMISERS = {
    "plain": Optimiser(),
    "momentum": Optimiser(momentum=0.5),
    "decay": Optimiser(weight_decay=0.05),
    "projected": Optimiser(radius=0.1),
    "sgd": Optimiser(batch_size=2),
    "all": Optimiser(0.5, 0.05, 0.1, 2),
}


def outputs(W, net, X, sigma):
    return anp.dot(net.signs / np.sqrt(len(W)), sigma(anp.dot(W, X.T)))


def compare(net, sample, others, loss="logistic", activation="relu", optimiser="plain", steps=12, eta=0.4):
    (ours, sigma), options = ACTIVATIONS[activation], OPTIMISERS[optimiser]
    batches = np.random.default_rng(0).integers(sample.size, size=(steps, 2)) if options.batch_size else None

    def risk(W, points, rows=slice(None)):
        return anp.mean(CURVES[loss](points.labels[rows] * outputs(W, net, points.inputs[rows], sigma)))

    path, velocity = [net.weights], 0
    for t in range(steps):
        gradient = autograd.grad(risk)(path[-1], sample, slice(None) if batches is None else batches[t])
        velocity = options.momentum * velocity + gradient + options.weight_decay * path[-1]
        shift = path[-1] - eta * velocity - net.weights
        path.append(net.weights + shift * min(1, (options.radius or np.inf) / max(np.linalg.norm(shift), 1e-99)))

    population = Distribution(
        np.vstack([others.inputs, sample.inputs[:2]]), np.append(others.labels, -sample.labels[:2])
    )
    run = train(
        net,
        sample,
        LOSSES[loss],
        step_size=eta,
        steps=steps,
        optimiser=options,
        activation=ours,
        population=population,
        batches=batches,
    )
    shifts = np.array(path) - net.weights
    close = {"rtol": 0, "atol": 1e-10}
    np.testing.assert_allclose(run.risk, [risk(W, sample) for W in path], **close)
    np.testing.assert_allclose(run.population_risk, [risk(W, population) for W in path], **close)
    np.testing.assert_allclose(run.drift, np.linalg.norm(shifts, axis=2).max(axis=1), **close)
    np.testing.assert_allclose(run.distance, np.linalg.norm(shifts, axis=(1, 2)), **close)
    np.testing.assert_allclose(run.weights, path[-1], **close)
    assert run.flips == ((path[0] @ sample.inputs.T >= 0) != (path[-1] @ sample.inputs.T >= 0)).sum()


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("loss", LOSSES)
def test_every_loss(loss, symmetric, random_sample):
    compare(Network.gaussian(20, 3, 0, symmetric), random_sample(7, 3), random_sample(4, 3, 1), loss=loss)


@pytest.mark.parametrize(("width", "n"), [(10, 5), (2000, 101)], ids=["one block", "many blocks"])
@pytest.mark.parametrize("optimiser", OPTIMISERS)
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_every_optimiser_and_activation(activation, optimiser, width, n, random_sample):
    net = Network.gaussian(width, 4, 0, symmetric=False)
    compare(net, random_sample(n, 4), random_sample(6, 4, 1), activation=activation, optimiser=optimiser, steps=6)


def test_a_neuron_on_its_kink_is_active():
    run = train(Network([[0.0, 1.0]] * 2, [1, -1]), Sample([[1, 0]], [1]), step_size=1, steps=1)
    assert run.moves.tolist() == [[0.5, 0], [-0.5, 0]]


def test_drawn_batches_follow_the_counts_and_the_seed():
    net, sample = Network([[1.0, 1.0]] * 2, [1, -1]), Sample(np.eye(2), [1, 1], [9, 1])
    first, again, other = (
        train(net, sample, step_size=1e-9, steps=500, optimiser=Optimiser(batch_size=4), seed=seed).moves[0]
        for seed in (0, 0, 1)
    )
    assert first.tolist() == again.tolist() != other.tolist()
    assert first[1] / first.sum() == pytest.approx(0.1, abs=5 * np.sqrt(0.09 / 2000))


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_jacobian_and_gram_matrix(activation, random_sample):
    (ours, sigma), X = ACTIVATIONS[activation], random_sample(5, 3).inputs
    net = Network.gaussian(9, 3, 0, symmetric=False)
    moves = np.random.default_rng(1).standard_normal((9, 3))
    expected = autograd.jacobian(outputs)(net.weights + moves / 3, net, X, sigma).reshape(5, -1)
    np.testing.assert_allclose(jacobian(net, X, moves, ours), expected, atol=1e-14)
    np.testing.assert_allclose(gram(net, X, moves, ours), expected @ expected.T, atol=1e-14)
