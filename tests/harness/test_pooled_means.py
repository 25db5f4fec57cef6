"""A mean that is a little above its bound at every late step, where no one step shows it."""

import numpy as np
import pytest

from lemmacheck.verification import Claim, Domain, Parameter, Size, check, quantity


def iterates(values):
    eta, points = values["eta"], [0 * values["eta"]]
    for noise in values["noise"].T:
        points.append((1 - eta) * points[-1] + eta * noise)
    return np.stack(points, axis=1)


noisy = Domain(
    "noisy",
    "runs of SGD on x^2/2 with standard Gaussian noise, whose variance rises to eta/(2 - eta)",
    sizes={"T": Size("number of steps", most=1000)},
    parameters={
        "eta": Parameter("step size", positive=True, most=1),
        "noise": Parameter(axes=["T"], random=lambda rng, values: rng.normal(size=values.shape("noise"))),
    },
    symbols={"x": quantity(iterates, per="t")},
    first_step=0,
)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("bound", "verdict"), [("eta/2", "inconclusive"), ("eta/(2 - eta)", "holds")])
def test_an_excess_of_a_twentieth_is_no_pass_and_the_exact_limit_is_one(bound, verdict, seed):
    claim = Claim("mine", over=noisy, given=["eta <= 0.1"], show=f"E(x**2) <= {bound}")
    assert check(claim, seed=seed).verdict == verdict
