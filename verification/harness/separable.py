"""One kind of full-size run that a few numbers describe, for sweeps and for rates."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from lemmacheck.network import Network, linearly_separable
from lemmacheck.network.validation import even_width, positive, whole
from lemmacheck.verification.harness.examples import Example
from lemmacheck.verification.harness.rates import Rate

SUPPORT = 16  # points of the distribution
GAUSSIAN_UP_TO = 2**20  # such a run holds arrays of 128 MB
_LINEAR = 2.5  # the linear margin over gamma. Half the neurons are active, so the NTK margin tends to 1.25 gamma.
_MOST = {"m": 10**40, "n": 10**15, "gamma": 1 / _LINEAR, "T": 10**6, "d": 1000}


@dataclass(frozen=True)
class SeparableRun:
    """n draws from a distribution whose NTK margin is above gamma, and W* = W^(1/T) of Lemma 16.

    T = 0 stands for n / eta, rounded up.
    """

    m: int = 10**30
    n: int = 64
    gamma: float = 0.25
    eta: float = 1.0
    T: int = 0
    d: int = 4

    def __post_init__(self) -> None:
        checked = vars(self)
        checked.update(m=even_width(whole("m", self.m, 2)), n=whole("n", self.n), d=whole("d", self.d, 2))
        checked.update(gamma=positive("gamma", self.gamma), eta=positive("eta", self.eta))
        checked.update(T=whole("T", self.T, 0) or math.ceil(min(self.n, 1e100) / max(self.eta, 1e-100)))
        for name, most in _MOST.items():
            if float(min(checked[name], 1e300)) > float(most):
                remedy = "T is n / eta unless you set it" if name == "T" else "pass a smaller one"
                raise ValueError(f"{name} is over {most:g}, the limit; {remedy}.")

    def example(self, seed: Sequence[int], delta: float = 0.1, gaussian_up_to: float = GAUSSIAN_UP_TO) -> Example:
        """The distribution depends on the seed, d and gamma alone, and the sample not on m."""
        data = linearly_separable(SUPPORT, self.d, _LINEAR * self.gamma, [*seed, 0])
        sample, reach = data.draw(self.n, [*seed, 1]), 2 * math.log(self.T) / self.gamma
        if self.m <= gaussian_up_to:
            net = Network.gaussian(self.m, self.d, [*seed, 2])
        else:
            radii = np.array([1, max(reach, 1), 12 + reach**2]) / math.sqrt(self.m)
            net = Network.stratified(self.m, sample.inputs, radii, [*seed, 2])
        return Example(
            ", ".join(f"{name} = {value:g}" for name, value in vars(self).items()),
            net,
            sample,
            step_size=self.eta,
            steps=self.T,
            direction=np.eye(self.d)[0],
            reach=reach,
            population=data,
            values={"gamma": self.gamma, "eps": 1 / self.T, "log_inv_delta": -math.log(delta), "field_gain": 0},
        )


def along(name: str, values: Sequence[float], *, control: str, **fixed: Any) -> Callable[[int, str], list[Rate]]:
    """For `rates=`: separable runs in which one of m, n, gamma, eta, T and d takes `values`, and the rest are `fixed`.

    The rate is in 1/gamma for gamma. `control` is a nearby false statement that the same runs must reject.
    """
    known = [field.name for field in fields(SeparableRun)]

    def rates(seed: int, effort: str) -> list[Rate]:
        if unknown := {name, *fixed}.difference(known):
            raise ValueError(f"along has no parameter {min(unknown)!r}. Choose from {', '.join(known)}.")
        runs = [SeparableRun(**fixed | {name: value}) for value in values]
        return [Rate("1/gamma" if name == "gamma" else name, [run.example([seed]) for run in runs], control)]

    return rates
