"""Float64 against the paper's formulas, applied literally to W in 80 digits."""

import mpmath
import numpy as np
import pytest

from lemmacheck.network import Network, Sample, relu, softplus, train

exact = np.vectorize(lambda value: mpmath.mpf(value), otypes=[object])
CURVES = {
    relu: (lambda z: max(z, 0), lambda z: int(z >= 0)),
    softplus: (lambda z: mpmath.log1p(mpmath.exp(z)), lambda z: 1 / (1 + mpmath.exp(-z))),
}


def literal_run(net, sample, activation, steps):
    sigma, slope = (np.vectorize(curve, otypes=[object]) for curve in CURVES[activation])
    X, y, root = exact(sample.inputs), exact(sample.labels), mpmath.sqrt(net.width)
    first, a, counts = exact(net.weights), exact(net.signs) / root, net.counts.astype(object)
    for w, v, offset in zip(first, exact(net.normals), exact(net.offsets), strict=True):
        if v @ v:
            w += v * (offset / root - w @ v / (v @ v))
    W, rows = first, []
    for _ in range(steps + 1):
        margins = y * ((a * counts) @ sigma(W @ X.T))
        squares = ((W - first) ** 2).sum(axis=1)
        risk = sum(mpmath.log1p(mpmath.exp(-margin)) for margin in margins) / len(y)
        rows.append([risk, mpmath.sqrt(max(squares)), mpmath.sqrt(counts @ squares)])
        flips = counts @ ((W @ X.T >= 0) != (first @ X.T >= 0)).sum(axis=1).astype(object)
        pull = y * np.array([-1 / (1 + mpmath.exp(margin)) for margin in margins]) / len(y)
        W = W - 2 * a[:, None] * (slope(W @ X.T) @ (pull[:, None] * X))
    return np.array(rows, dtype=float).T, flips


@pytest.mark.parametrize("activation", CURVES, ids=lambda activation: activation.name)
@pytest.mark.parametrize("kind", ["stratified", "adversarial"])
@pytest.mark.parametrize("power", [10, 20, 36])
def test_float64_keeps_its_digits_at_any_width(power, kind, activation, random_sample):
    X, width = random_sample(2, 3).inputs, 10**power
    sample = Sample(np.vstack([X, -X[0]]), [1, -1, 1])
    if kind == "stratified":
        net = Network.stratified(width, sample.inputs, [3 / width**0.5], 0, bulk=6)
    else:
        net = Network.adversarial(width, sample.inputs, width // 5, 0, bulk=6)
    with mpmath.workdps(80):
        expected, flips = literal_run(net, sample, activation, 10)
    run = train(net, sample, step_size=2, steps=10, activation=activation)
    np.testing.assert_allclose([run.risk, run.drift, run.distance], expected, rtol=1e-11)
    assert run.flips == flips > 0


@pytest.mark.parametrize("power", range(4, 41, 4))
def test_the_last_weights_show_the_move_or_are_refused(power, random_sample):
    sample = random_sample(3, 3)
    net = Network.stratified(10**power, sample.inputs, [3 / 10 ** (power / 2)], 0, bulk=16)
    run = train(net, sample, step_size=2, steps=10)
    if power <= 24:
        np.testing.assert_allclose(net.root * (run.weights - net.weights), run.moves, atol=1e-3 * abs(run.moves).max())
    else:
        with pytest.raises(ValueError, match=r"rounds away.*run\.moves"):
            _ = run.weights
    assert np.array_equal(train(net, sample, step_size=2, steps=0).weights, net.weights)
