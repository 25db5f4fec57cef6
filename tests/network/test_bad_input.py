"""Each error names the value, then the remedy."""

import subprocess
import sys

import numpy as np
import pytest

from lemmacheck.network import (
    Distribution,
    Network,
    Optimiser,
    Sample,
    leaky_relu,
    linearly_separable,
    logistic,
    noisy_xor,
    train,
)

X, y = np.eye(2), [1, -1]


def run(**changes):
    return train(**{"net": Network.gaussian(4, 2, 0), "sample": Sample(X, y), "step_size": 1, "steps": 2} | changes)


CASES = {
    "width is 7.*even": lambda: Network.gaussian(7, 2, 0),
    "width is 1000001.*even": lambda: Network.stratified(10**6 + 1, X, [0.1], 0),
    "width is 2.5.*whole": lambda: Network.gaussian(2.5, 2, 0),
    "dim is 0.*whole": lambda: Network.gaussian(2, 0, 0),
    "width 1000000000000 .*GB.*stratified": lambda: Network.gaussian(10**12, 10, 0),
    "2\\^50 points.*GB.*smaller dim": lambda: noisy_xor(50),
    "10000000000000 steps.*GB.*fewer steps": lambda: run(steps=10**13),
    "radius is -1.*positive": lambda: Network.stratified(10**6, X, [-1], 0),
    "budget is 60.*at most 50": lambda: Network.adversarial(100, X, 60, 0),
    "reach is 0.*positive": lambda: Network.gaussian(4, 2, 0).merged(X, 0),
    "signs\\[1\\] is 0.5.*\\+1 and -1": lambda: Network(X, [1, 0.5]),
    "weights\\[0, 1\\] is inf.*finite": lambda: Network([[0, np.inf]], [1]),
    "Row 1 of X has norm 2.*np.linalg.norm": lambda: Sample([[1, 0], [0, 2]], y),
    "X\\[1, 0\\] is nan.*finite": lambda: Sample([[1, 0], [np.nan, 0]], y),
    "X has shape \\(2,\\).*\\(n, d\\)": lambda: Sample([1, 0], y),
    "X has shape \\(0, 2\\).*nonempty": lambda: Sample(np.zeros((0, 2)), []),
    "X is not an array of real.*pass": lambda: Sample(1j * X, y),
    "y\\[1\\] is 0.*\\+1 and -1": lambda: run(sample=Sample(X, [1, 0])),
    "y\\[0\\] is 0.5.*\\+1 and -1": lambda: Sample(X, [0.5, 1]).labels,
    "y has shape \\(3,\\).*\\(2\\)": lambda: Sample(X, [1, 1, 1]),
    "counts\\[1\\] is 0.*whole": lambda: Sample(X, y, [1, 0]),
    "counts\\[0\\] is 1.5.*whole": lambda: Sample(X, y, np.array([1.5, 1])),
    "probabilities sum to 0.9.*sum to 1": lambda: Distribution(X, y, [0.4, 0.5]),
    "margin is 1.5.*\\(0, 1\\]": lambda: linearly_separable(4, 2, 1.5, 0),
    "step_size is 0.*positive": lambda: run(step_size=0),
    "step_size is nan.*finite": lambda: run(step_size=np.nan),
    "steps is -1.*whole": lambda: run(steps=-1),
    "dimension 3 and the network 2.*dim=3": lambda: run(population=noisy_xor(3)),
    "tuple.*Sample\\(X, y\\)": lambda: run(sample=(X, y)),
    "batches holds 2.*0 to 1": lambda: run(batches=[[0], [2]]),
    "momentum is 1.*\\[0, 1\\)": lambda: Optimiser(momentum=1),
    "leak is 2.*between 0 and 1": lambda: leaky_relu(2),
    "scale is -1.*positive": lambda: logistic.rescaled(-1),
}


@pytest.mark.parametrize("message", CASES)
def test_error(message):
    with pytest.raises(ValueError, match=message):
        CASES[message]()


def test_importing_the_engine_leaves_the_heavy_libraries_alone():
    script = "import sys, lemmacheck.network; sys.exit(bool({'scipy', 'sympy', 'pytest'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", script], check=True)
