"""One kind of full-size run that a few numbers describe, for sweeps and for rates."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields

import numpy as np

from lemmacheck.network import Activation, Distribution, Network, Sample, logistic
from lemmacheck.network.arrays import Seed
from lemmacheck.network.validation import positive, whole
from lemmacheck.verification.harness.arrays import unit
from lemmacheck.verification.harness.evidence.hidden.rates import Rate
from lemmacheck.verification.models.dense.examples import OnAnyNetwork
from lemmacheck.verification.models.shallow.examples import Example
from lemmacheck.verification.models.shallow.gaussian import xor_field

SUPPORT = 16  # points of the distribution
GAUSSIAN_UP_TO = 2**20  # such a run holds arrays of 128 MB
_ROOM = 1.25  # the margin at infinite width over gamma, so that a finite W1 still has the margin gamma
_WIDEST_MARGIN = 0.25  # of 2-XOR with no noise
_MOST = {"m": 10**40, "n": 10**15, "gamma": _WIDEST_MARGIN / _ROOM, "T": 10**6, "d": 1000}  # as in docs/sweep.md
_SIGNAL_LENGTHS = 10_001  # tabulated to invert the margin, with an error far inside the room
_QUADRATURE_NODES = 400  # on each axis; likewise
# The margin on k pairs of rows has a standard error of at most 0.5 / sqrt(k), and the room is gamma / 4.
_BULK_TIMES_GAMMA_SQUARED = 10  # so that the room is 1.6 standard errors at the least
_LEAST_BULK, _MOST_BULK = 1024, 16384  # the default of Network.stratified, and what keeps a cell to seconds


def _xor(margin: float, dim: int, seed: Seed) -> Distribution:
    """2-XOR with a signal of length s and four noise vectors. Its field has the margin s arcsin(s / sqrt(2)) / pi."""
    lengths = np.linspace(0, 1, _SIGNAL_LENGTHS)
    s = np.interp(margin, lengths * np.arcsin(lengths / math.sqrt(2)) / math.pi, lengths)
    corners = [[1, 0], [0, 1], [-1, 0], [0, -1]]
    noise_vectors = unit(np.random.default_rng(seed).standard_normal((SUPPORT // len(corners), dim - 2)))
    signal, noise = np.tile(corners, (len(noise_vectors), 1)), noise_vectors.repeat(len(corners), axis=0)
    return Distribution(np.hstack([s * signal, math.sqrt(1 - s * s) * noise]), (-1) ** np.arange(SUPPORT))


def limiting_margin(sample: Sample, activation: Activation) -> float:
    """The NTK margin that every point has along W_* at infinite width, by quadrature over w_1 and the noise."""
    from scipy.special import erf, ndtri

    s = float(np.clip(np.hypot(*sample.inputs[0, :2]), 0, 1))  # the signal's length
    nodes = ndtri((np.arange(_QUADRATURE_NODES) + 0.5) / _QUADRATURE_NODES)
    gates = activation.slope(s * nodes + math.sqrt(1 - s * s) * nodes[:, None])
    return float(s * (gates * erf(nodes / math.sqrt(2))).mean())


def reach_within(steps: int, gamma: float) -> float:
    """The alpha of Lemma 16 at eps = 1/T."""
    return 2 * math.log(steps) / gamma


def strata_radii(reach: float, width: int) -> list[float]:
    """How far neurons move, how far W* is, and the R1 of Theorem 18 under the logistic loss."""
    K = 3 / logistic.smoothness + reach**2
    return [scale / math.sqrt(width) for scale in (1, max(reach, 1), float(K))]


@dataclass(frozen=True)
class SeparableRun:
    """n draws from a noisy 2-XOR whose NTK margin is above gamma, and W* = W^(1/T) of Lemma 16."""

    m: int
    n: int
    gamma: float
    eta: float
    T: int
    d: int

    @classmethod
    def at(cls, place: Mapping[str, float]) -> SeparableRun:
        """From the values that a user chose, checked, with defaults for the rest. T = 0 stands for n / eta."""
        m = whole("m", place.get("m", 10**30))
        n = whole("n", place.get("n", 64))
        gamma = positive("gamma", place.get("gamma", 0.1))
        eta = positive("eta", place.get("eta", 1.0))
        T = whole("T", place.get("T", 0), 0)
        d = whole("d", place.get("d", 4), 3)
        for name, value in {"m": m, "n": n, "gamma": gamma, "T": T, "d": d}.items():
            if value > max(_MOST[name], float(_MOST[name])):  # the float 1e40 is a little over 10**40
                raise ValueError(f"{name} is over {_MOST[name]:g}, the limit; pass a smaller one.")
        if not T and n / eta > _MOST["T"]:
            raise ValueError(f"T is over {_MOST['T']:g}, the limit; T is n / eta unless you set it.")
        return cls(m, n, gamma, eta, T or math.ceil(n / eta), d)

    @property
    def bulk(self) -> int:
        """Enough pairs of Gaussian rows in a stratified W1 for their sampling error to stay within the room."""
        if _MOST_BULK * self.gamma**2 <= _BULK_TIMES_GAMMA_SQUARED:
            return _MOST_BULK
        return max(int(_BULK_TIMES_GAMMA_SQUARED / self.gamma**2), _LEAST_BULK)

    def example(self, seed: Sequence[int], delta: float = 0.1, gaussian_up_to: float = GAUSSIAN_UP_TO) -> Example:
        """The distribution depends on the seed, d and gamma alone, and the sample not on m. An odd m has no twins."""
        data = _xor(_ROOM * self.gamma, self.d, [*seed, 0])
        sample, reach = data.draw(self.n, [*seed, 1]), reach_within(self.T, self.gamma)
        if self.m <= gaussian_up_to or self.m % 2:
            net = Network.gaussian(self.m, self.d, [*seed, 2], symmetric=not self.m % 2)
        else:
            net = Network.stratified(self.m, sample.inputs, strata_radii(reach, self.m), [*seed, 2], self.bulk)
        return Example(
            ", ".join(f"{name} = {value:g}" for name, value in asdict(self).items()),
            net,
            sample,
            step_size=self.eta,
            steps=self.T,
            direction=xor_field(net.weights),
            reach=reach,
            population=data,
            values={"gamma": self.gamma, "eps": 1 / self.T, "log_inv_delta": -math.log(delta), "field_gain": 0},
        )


def along(name: str, values: Sequence[float], *, control: str, **fixed: float) -> Callable[[int, str], list[Rate]]:
    """For `rates=`: separable runs in which one of m, n, gamma, eta, T and d takes `values`, and the rest are `fixed`.

    The rate is in 1/gamma for gamma. `control` is a nearby false statement that the same runs must reject.
    """
    known = [field.name for field in fields(SeparableRun)]

    def rates(seed: int, effort: str) -> list[Rate]:
        if unknown := {name, *fixed}.difference(known):
            raise ValueError(f"along has no parameter {min(unknown)!r}. Choose from {', '.join(known)}.")
        runs = [SeparableRun.at({**fixed, name: value}) for value in values]
        examples = [OnAnyNetwork(run.example([seed])) for run in runs]
        return [Rate("1/gamma" if name == "gamma" else name, examples, control)]

    return rates
