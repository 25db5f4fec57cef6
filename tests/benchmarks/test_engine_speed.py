"""`train` beside update (3.2) as one would write it in JAX, PyTorch and NumPy. conftest.py prints the tables."""

import functools
import tracemalloc

import numpy as np
import pytest

from lemmacheck.network import Network, Sample, linearly_separable, noisy_xor, train

# (m, n, d, T)
GRID = [(2**12, 64, 10, 300), (2**17, 64, 10, 300), (2**20, 32, 8, 200), (2**22, 16, 4, 100), (2**15, 357, 64, 100)]
OTHERS = [
    (2**8, 16, 5, 2000),
    (2**10, 128, 20, 500),
    (2**12, 1500, 100, 30),
    (2**14, 20, 30, 400),
    (2**18, 100, 3, 100),
    (2**21, 8, 16, 50),
]
ETA = 1.0
RANGES = [(2**8, 2**22), (8, 2048), (2, 256), (20, 2000)]


def drawn(count, seed):
    """Shapes that are log-uniform within RANGES, of those that JAX runs in a few seconds. Tune on another seed."""
    shapes = np.exp(np.random.default_rng(seed).uniform(*np.log(RANGES).T, (100 * count, 4))).astype(int)
    m, n, d, T = shapes.T
    m += m % 2
    return sorted(map(tuple, shapes[m * (n + d) * T * (1 + d / 100) < 2e9][:count].tolist()))


DRAWN = drawn(100, seed=2027)


def numpy_loop(first, a, X, y, eta, steps):
    W, risk, drift = first, [], []
    for _ in range(steps + 1):
        z = W @ X.T
        margins = y * (a @ np.maximum(z, 0))
        risk.append(np.logaddexp(0, -margins).mean())
        drift.append(np.sqrt(((W - first) ** 2).sum(axis=1).max()))
        pull = -y / (1 + np.exp(margins)) / len(y)
        W = W - eta * a[:, None] * ((z >= 0) @ (pull[:, None] * X))
    return np.array(risk), np.array(drift)


def torch_loop(first, a, X, y, eta, steps):
    torch = pytest.importorskip("torch")

    first, a, X, y = map(torch.from_numpy, (first, a, X, y))
    W, risk, drift = first, [], []
    for _ in range(steps + 1):
        z = W @ X.T
        margins = y * (a @ torch.relu(z))
        risk.append(-torch.nn.functional.logsigmoid(margins).mean().item())
        drift.append(torch.linalg.vector_norm(W - first, dim=1).max().item())
        pull = -y * torch.sigmoid(-margins) / len(y)
        W = W - eta * a[:, None] * ((z >= 0).to(z.dtype) @ (pull[:, None] * X))
    return np.array(risk), np.array(drift)


def compiled_jax_loop(first, a, X, y, eta, steps):
    """Compile the scan and move its arguments to the device, so that calling the result times neither."""
    jax = pytest.importorskip("jax")
    jnp = jax.numpy

    jax.config.update("jax_enable_x64", True)

    def loop(first, a, X, y):
        def step(W, _):
            z = W @ X.T
            margins = y * (a @ jnp.maximum(z, 0))
            pull = -y * jax.nn.sigmoid(-margins) / len(y)
            record = jnp.logaddexp(0, -margins).mean(), jnp.sqrt(((W - first) ** 2).sum(axis=1).max())
            return W - eta * a[:, None] * ((z >= 0).astype(z.dtype) @ (pull[:, None] * X)), record

        return jax.lax.scan(step, first, length=steps + 1)[1]

    arrays = jax.block_until_ready([jnp.asarray(array) for array in (first, a, X, y)])
    compiled = functools.partial(jax.jit(loop).lower(*arrays).compile(), *arrays)
    return lambda: tuple(map(np.asarray, compiled()))


def problem(m, n, d):
    rng = np.random.default_rng(1)
    X = rng.standard_normal((n, d))
    return Network.gaussian(m, d, 0), Sample(X / np.linalg.norm(X, axis=1, keepdims=True), rng.choice([-1, 1], n))


def engine(net, sample, steps):
    run = train(net, sample, step_size=ETA, steps=steps)
    return run.risk, run.drift


@functools.cache
def engine_records(m, n, d, T):
    return engine(*problem(m, n, d), T)


@pytest.mark.parametrize("who", ["lemmacheck", "JAX", "PyTorch", "NumPy"])
@pytest.mark.parametrize("shape", GRID + OTHERS + DRAWN, ids=str)
def test_peers(shape, who, benchmark):
    m, n, d, T = shape
    net, sample = problem(m, n, d)
    long = m * n * T > 2e8
    # Every step of an eager loop costs the same, so a long one is timed on a twentieth of its steps.
    steps = T // 20 if long and who in ("PyTorch", "NumPy") else T
    arguments = net.weights, net.signs / net.root, sample.inputs, sample.labels, ETA, steps
    if who == "lemmacheck":
        call = functools.partial(engine, net, sample, T)
    elif who == "JAX":
        call = compiled_jax_loop(*arguments)
    else:
        call = functools.partial(torch_loop if who == "PyTorch" else numpy_loop, *arguments)
    risk, drift = benchmark.pedantic(call, rounds=5 if m * n * T < 5e7 else 2 if who in ("lemmacheck", "JAX") else 1)
    benchmark.extra_info.update(
        table="drawn" if shape in DRAWN else "peers", row=shape, column=who, scale=(T + 1) / (steps + 1)
    )
    ours = np.array(engine_records(*shape))[:, : steps + 1]
    np.testing.assert_allclose(ours, [risk, drift], rtol=0, atol=1e-10)


@pytest.mark.parametrize("size", ["as given", "10 m", "10 T"])
@pytest.mark.parametrize("shape", GRID, ids=str)
def test_growth(shape, size, benchmark):
    m, n, d, T = shape
    m, T = 10 * m if size == "10 m" else m, 10 * T if size == "10 T" else T
    tracemalloc.start()  # it slows the run, so the timed one is another
    net, sample = problem(m, n, d)
    engine(net, sample, T)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    benchmark.pedantic(engine, (net, sample, T), rounds=2 if size == "as given" else 1)
    limit = 4 * net.weights.nbytes + 200e6
    benchmark.extra_info.update(table="growth", row=str(shape), column=size, peak=peak, limit=limit)
    assert peak <= limit


GROUPED = {
    "2-XOR, d = 4": (noisy_xor(4), 10**30, 4000, 10_000, None),
    "2-XOR, d = 6": (noisy_xor(6), 10**12, 4000, 10_000, None),
    "2-XOR, d = 8": (noisy_xor(8), 10**30, 4000, 10_000, None),
    "linear, d = 8": (linearly_separable(4096, 8, 0.3, 0), 10**16, 256, 2000, 32),
}


@pytest.mark.parametrize("name", GROUPED)
def test_stratified(name, benchmark):
    data, m, n, T, cap = GROUPED[name]
    sample = data.draw(n, 0)
    net = Network.stratified(m, sample.inputs, [3 / m**0.5, 1e-4], 0, max_hyperplanes=cap)
    run = benchmark.pedantic(train, (net, sample), {"step_size": 2, "steps": T, "population": data}, rounds=2)
    row = f"{name} | {m:.0e} | {len(net.weights)} | {len(sample.inputs)} | {len(data.inputs)} | {T}"
    benchmark.extra_info.update(table="stratified", row=row, column="seconds")
    assert run.flips > 0
    assert run.population_risk[-1] < run.population_risk[0]
