"""One kind of full-size run that a few numbers describe, for sweeps and for rates."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from lemmacheck.network import Activation, Distribution, Network, Sample
from lemmacheck.network.validation import even_width, positive, whole
from lemmacheck.verification.harness.evidence.rates import Rate
from lemmacheck.verification.models.shallow.examples import Example
from lemmacheck.verification.models.shallow.floats import unit
from lemmacheck.verification.models.shallow.gaussian import xor_field

SUPPORT = 16  # points of the distribution
GAUSSIAN_UP_TO = 2**20  # such a run holds arrays of 128 MB
_ROOM = 1.25  # the margin at infinite width over gamma, so that a finite W1 still has the margin gamma
_MOST = {"m": 10**40, "n": 10**15, "gamma": 0.25 / _ROOM, "T": 10**6, "d": 1000}


def _xor(margin: float, dim: int, seed: Any) -> Distribution:
    """2-XOR with a signal of length s and four noise vectors. Its field has the margin s arcsin(s / sqrt(2)) / pi."""
    lengths = np.linspace(0, 1, 10_001)
    s = np.interp(margin, lengths * np.arcsin(lengths / math.sqrt(2)) / math.pi, lengths)
    signal = np.tile([[1, 0], [0, 1], [-1, 0], [0, -1]], (SUPPORT // 4, 1))
    noise = unit(np.random.default_rng(seed).standard_normal((SUPPORT // 4, dim - 2))).repeat(4, axis=0)
    return Distribution(np.hstack([s * signal, math.sqrt(1 - s * s) * noise]), (-1) ** np.arange(SUPPORT))


def limiting_margin(sample: Sample, activation: Activation) -> float:
    """The NTK margin that every point has along W_* at infinite width, by quadrature over w_1 and the noise."""
    from scipy.special import erf, ndtri

    s, nodes = float(np.clip(np.hypot(*sample.inputs[0, :2]), 0, 1)), ndtri((np.arange(400) + 0.5) / 400)
    gates = activation.slope(s * nodes + math.sqrt(1 - s * s) * nodes[:, None])
    return float(s * (gates * erf(nodes / math.sqrt(2))).mean())


def reach_within(steps: int, gamma: float) -> float:
    """The alpha of Lemma 16 at eps = 1/T."""
    return 2 * math.log(steps) / gamma


def strata_radii(reach: float, width: int) -> list[float]:
    """How far neurons move, how far W* is, and the R1 of Theorem 18 under the logistic loss."""
    return [scale / math.sqrt(width) for scale in (1, max(reach, 1), 12 + reach**2)]


@dataclass(frozen=True)
class SeparableRun:
    """n draws from a noisy 2-XOR whose NTK margin is above gamma, and W* = W^(1/T) of Lemma 16.

    T = 0 stands for n / eta, rounded up.
    """

    m: int = 10**30
    n: int = 64
    gamma: float = 0.1
    eta: float = 1.0
    T: int = 0
    d: int = 4

    def __post_init__(self) -> None:
        checked = vars(self)
        checked.update(m=even_width(whole("m", self.m, 2)), n=whole("n", self.n), d=whole("d", self.d, 3))
        checked.update(gamma=positive("gamma", self.gamma), eta=positive("eta", self.eta))
        checked.update(T=whole("T", self.T, 0) or math.ceil(min(self.n, 1e100) / max(self.eta, 1e-100)))
        for name, most in _MOST.items():
            if float(min(checked[name], 1e300)) > float(most):
                remedy = "T is n / eta unless you set it" if name == "T" else "pass a smaller one"
                raise ValueError(f"{name} is over {most:g}, the limit; {remedy}.")

    @property
    def bulk(self) -> int:
        """Enough pairs of Gaussian rows in a stratified W1 for their sampling error to stay within the room."""
        return int(np.clip(10 / max(self.gamma, 0.01) ** 2, 1024, 16384))

    def example(self, seed: Sequence[int], delta: float = 0.1, gaussian_up_to: float = GAUSSIAN_UP_TO) -> Example:
        """The distribution depends on the seed, d and gamma alone, and the sample not on m."""
        data = _xor(_ROOM * self.gamma, self.d, [*seed, 0])
        sample, reach = data.draw(self.n, [*seed, 1]), reach_within(self.T, self.gamma)
        if self.m <= gaussian_up_to:
            net = Network.gaussian(self.m, self.d, [*seed, 2])
        else:
            net = Network.stratified(self.m, sample.inputs, strata_radii(reach, self.m), [*seed, 2], self.bulk)
        return Example(
            ", ".join(f"{name} = {value:g}" for name, value in vars(self).items()),
            net,
            sample,
            step_size=self.eta,
            steps=self.T,
            direction=xor_field(net.weights),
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
        places: list[dict[str, Any]] = [fixed | {name: value} for value in values]
        runs = [SeparableRun(**place) for place in places]
        return [Rate("1/gamma" if name == "gamma" else name, [run.example([seed]) for run in runs], control)]

    return rates
