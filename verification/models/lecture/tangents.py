"""The lecture's domain of ReLU networks with i.i.d. Gaussian rows, and an adversary who spoils their tangents.

Moving k neurons of one output sign by R/sqrt(k) each, along an input, spends a distance R. Each that ends on the other
side of its kink from the point of expansion adds its final |w . x| to the error, so the nearest ones are chosen.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from lemmacheck.bounds import Hypothesis
from lemmacheck.verification.harness.claims.domain import Domain, Space, Symbol, on_axes, parameter
from lemmacheck.verification.harness.claims.genes import signed
from lemmacheck.verification.models.lecture.tangent_balls import OVERSHOOT, BallAdversary
from lemmacheck.verification.models.shallow.domains import runs
from lemmacheck.verification.models.shallow.floats import unit
from lemmacheck.verification.models.shallow.gaussian import DRAWS
from lemmacheck.verification.models.shallow.spaces import Draw, constant, nonzero, spread


class FloatAdversary:
    """Its errors are (batch, n)."""

    def __init__(self, scope: Any) -> None:
        self.scope = scope

    @cached_property
    def preactivations(self) -> Any:
        """(batch, n, m)."""
        return unit(self.scope["sample.inputs"]) @ self.scope["net.neurons"].mT

    @cached_property
    def _nearest(self) -> tuple[Any, Any, Any]:
        """By output sign, the sorted distances to the kink, their running sum, and R sqrt(k): (2, batch, n, k)."""
        signs = self.scope["net.signs"][:, None]
        depths = np.sort(np.where([signs > 0, signs < 0], abs(self.preactivations), np.inf))
        depths = depths[..., : int((signs.shape[-1] + abs(signs.sum(-1)).max()) / 2)]
        return depths, depths.cumsum(-1), self.scope["R"][:, None, None] * np.sqrt(1 + np.arange(depths.shape[-1]))

    def _largest(self, errors: Any) -> Any:
        return errors.max((0, 3), initial=0) / np.sqrt(self.scope["m"])[:, None]

    @cached_property
    def one_point(self) -> Any:
        """W = W0, and V carries the neurons across."""
        _, total, spent = self._nearest
        return self._largest(spent - total)

    @cached_property
    def two_points(self) -> Any:
        """W takes as many as it can just across, and V moves them the other way."""
        depths, total, spent = self._nearest
        affordable = (depths * depths).cumsum(-1) <= (self.scope["R"][:, None, None] / OVERSHOOT) ** 2
        return np.maximum(self._largest(np.where(affordable, spent + total, 0)), self.one_point)


def _space(width: int, n: int, d: int) -> Space:
    draw: dict[str, Draw] = {
        "m": constant(width),
        "sample.inputs": lambda genes, scope: nonzero(genes.spread("inputs", signed(0, 1, 1), n, d)),
        **spread("R", 1e-3, 0.1, 0.5, 1, 3, 10, 100),
        # Failures rarer than delta = 0.01 are beyond sampling.
        **spread("log_inv_delta", 0.01, 0.3, 1, 2.3, 4.6),
    }
    return Space(draw, "gaussian", cost=DRAWS * (2 + width * n / 15), draws=DRAWS)


def _error(latex: str, meaning: str, name: str) -> Symbol:
    return Symbol(latex, meaning, lambda scope: on_axes(getattr(scope.view, name)[:, None], "i"), "i")


def _kink_count(scope: Any, radius: Any) -> Any:
    return scope.constant((abs(scope.view.preactivations.mT[:, None]) <= radius).astype(int).sum(2, keepdims=True))


tangents = Domain(
    "tangents",
    "ReLU networks with i.i.d. Gaussian rows and random output signs, and the worst points within R of them",
    {
        **{name: runs.symbols[name] for name in ("m", "delta", "log_inv_delta")},
        "n": Symbol("n", "number of inputs", lambda scope: scope.constant([[[[scope["sample.inputs"].shape[1]]]]])),
        "R": parameter("R", "R", "radius of the ball around W0 in the Frobenius norm"),
        "eps_0": _error(
            r"\max_{V} \left|f(x_i; V) - f(x_i; W_0) - \langle \nabla f(x_i; W_0), V - W_0 \rangle\right|",
            "the largest error of the tangent at W0, over the ball",
            "one_point",
        ),
        "eps": _error(
            r"\left|f(x_i; V) - f(x_i; W) - \langle \nabla f(x_i; W), V - W \rangle\right|",
            "error of the tangent at W, for an adversary's V and W in the ball; at most the largest over the ball",
            "two_points",
        ),
        "kink_count": Symbol(
            r"\left|\{j : |w_{0,j}^\top x_i| \le #1\}\right|", runs.symbols["kink_count"].meaning, _kink_count, "i", 1
        ),
    },
    lambda setting: [_space(*shape) for shape in ((1, 1, 1), (8, 3, 2), (64, 1, 1), (512, 1, 1), (4096, 1, 1))],
    FloatAdversary,
    BallAdversary,
    [
        Hypothesis(
            "The network",
            words="f(x; W) is the sum of a_j relu(w_j . x)/sqrt(m), with random signs a_j. The inputs are fixed and "
            "have norm 1, and the rows of W0 are i.i.d. standard Gaussian.",
            known="construction",
        )
    ],
    solvable=("R",),
    positive=("m", "R", "log_inv_delta"),
)
