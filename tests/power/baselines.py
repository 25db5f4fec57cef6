"""What one would try without the search: Gaussian runs, and Hypothesis. Both use the same confirmer."""

import time

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings, target
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.models.checking import read


class Stop(BaseException):
    """Leaves Hypothesis without its shrinking."""


def instance(size, pairs, n, d, steps, normal, positive, label):
    """The logistic loss on an ordinary network, from three sources of numbers that each take a shape."""
    ones, zeros = np.ones(size), np.zeros((size, pairs))
    return {
        **{"m": 2.0 * pairs * ones, "net.pairs": zeros[:, 1:] + 1, "net.rows": normal(size, pairs, d)},
        **{"net.normals": np.zeros((size, pairs, d)), "net.offsets": zeros, "T": np.full(size, steps)},
        **{"sample.inputs": normal(size, n, d), "sample.labels": label(size, n), "sample.counts": np.ones((size, n))},
        **{
            "unseen.inputs": normal(size, 1, d),
            "unseen.labels": label(size, 1),
            "population.weights": positive(size, n + 1),
        },
        **{"loss_kind": 0 * ones, "loss_shift": 0 * ones, "loss_scale": ones, "loss_steepness": ones, "x_norm": ones},
        **{name: positive(size) for name in ("eta", "R1", "log_inv_delta", "reach")},
        "star.direction": normal(size, 2 * pairs, d),
    }


def attempt(goal, batch):
    """Whether the batch holds a confirmed violation, and its least slack."""
    with np.errstate(all="ignore"):
        trial = Trial(Scope.of(goal, batch))
        passed, violated, _ = trial.outcome(goal)
        found = violated.any() and trial.confirm(goal, int(violated.argmax()))[1].outcome == "violated"
        return found, float(trial.slack(goal)[passed].min(initial=2))


def gaussian(claim, stream, seconds):
    (goal,), rng, end = read(claim), np.random.default_rng(stream), time.process_time() + seconds
    sources = (
        lambda *s: rng.standard_normal(s),
        lambda *s: 10 ** rng.uniform(-3, 1, s),
        lambda *s: rng.choice([-1, 1], s),
    )
    while time.process_time() < end:
        pairs, n, d, steps = (int(rng.choice(sizes)) for sizes in ((1, 4, 32), (1, 2, 8), (1, 2, 5), (2, 16, 64)))
        if attempt(goal, instance(64, pairs, n, d, steps, *sources))[0]:
            return True
    return False


def hypothesis(claim, stream, seconds):
    (goal,), end = read(claim), time.process_time() + seconds

    @seed(stream)
    @settings(
        max_examples=2000,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate, Phase.target],
    )
    @given(st.data())
    def run(data):
        def source(elements, kind=float):
            return lambda *shape: data.draw(arrays(kind, shape, elements=elements))

        shape = (data.draw(st.integers(1, most)) for most in (4, 4, 3, 64))
        sources = (source(st.floats(-5, 5)), source(st.floats(1e-3, 10)), source(st.sampled_from([-1, 1]), int))
        found, slack = attempt(goal, instance(1, *shape, *sources))
        if found or time.process_time() > end:
            raise Stop(found)
        target(-slack)

    try:
        run()
    except Stop as stop:
        return bool(stop.args[0])
    return False
