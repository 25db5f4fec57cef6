"""The lecture's domain of ReLU networks with i.i.d. Gaussian rows, and an adversary who spoils their tangents.

Moving k neurons of one output sign by R/sqrt(k) each, along an input, spends a distance R. Each that ends on the other
side of its kink from the point of expansion adds its final |w . x| to the error, so the nearest ones are chosen.
"""

from __future__ import annotations

from functools import cached_property
from typing import cast

import numpy as np

from lemmacheck.bounds import Hypothesis, Term
from lemmacheck.verification.harness.arrays import Numbers, unit
from lemmacheck.verification.harness.claims.domain import Domain, Space
from lemmacheck.verification.harness.claims.draws import nonzero, spread
from lemmacheck.verification.harness.claims.genes import signed
from lemmacheck.verification.harness.claims.parameters import Draw, Parameter, Size, Sizes
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.symbols import Symbol, on_axes
from lemmacheck.verification.harness.claims.variant import Variant
from lemmacheck.verification.harness.search.shapes import DRAWS
from lemmacheck.verification.harness.witnesses.judge import numbers_read
from lemmacheck.verification.models.lecture.tangent_balls import OVERSHOOT, BallAdversary
from lemmacheck.verification.models.shallow.symbols import NEAR_A_KINK

_COMPONENT, _RADIUS = signed(0, 1, 1), (1e-3, 0.1, 0.5, 1, 3, 10, 100)


class FloatAdversary:
    """Its errors are (batch, n)."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    @cached_property
    def preactivations(self) -> Numbers:
        """(batch, n, m)."""
        return unit(self.scope["sample.inputs"]) @ self.scope["net.neurons"].mT

    @cached_property
    def _nearest(self) -> tuple[Numbers, Numbers, Numbers]:
        """By output sign, the sorted distances to the kink, their running sum, and R sqrt(k): (2, batch, n, k)."""
        signs = self.scope["net.signs"][:, None]
        depths = np.sort(np.where([signs > 0, signs < 0], abs(self.preactivations), np.inf))
        depths = depths[..., : int((signs.shape[-1] + abs(signs.sum(-1)).max()) / 2)]
        return depths, depths.cumsum(-1), self.scope["R"][:, None, None] * np.sqrt(1 + np.arange(depths.shape[-1]))

    def _largest(self, errors: Numbers) -> Numbers:
        return errors.max((0, 3), initial=0) / np.sqrt(self.scope["m"])[:, None]

    @cached_property
    def one_point(self) -> Numbers:
        """W = W0, and V carries the neurons across."""
        _, total, spent = self._nearest
        return self._largest(spent - total)

    @cached_property
    def two_points(self) -> Numbers:
        """W takes as many as it can just across, and V moves them the other way."""
        depths, total, spent = self._nearest
        affordable = (depths * depths).cumsum(-1) <= (self.scope["R"][:, None, None] / OVERSHOOT) ** 2
        return np.maximum(self._largest(np.where(affordable, spent + total, 0)), self.one_point)


def _space(sizes: Sizes, setting: Variant) -> Space:
    n, d = sizes["n"], sizes["d"]
    draw: dict[str, Draw] = {"sample.inputs": lambda genes, scope: nonzero(genes.spread("inputs", _COMPONENT, n, d))}
    cost_of_a_draw = 2 + sizes["m"] * (n / 15 + d / 400)  # fitted to timings of batches
    return Space(sizes, draw, "gaussian", cost=DRAWS * cost_of_a_draw, draws=DRAWS)


def _adversary(scope: Scope) -> FloatAdversary | BallAdversary:
    return cast(FloatAdversary | BallAdversary, scope.view)


def _error(latex: str, meaning: str, name: str) -> Symbol:
    return Symbol(latex, meaning, lambda scope: on_axes(getattr(_adversary(scope), name)[:, None], "i"), "i")


def _kink_count(scope: Scope, radius: Numbers) -> Numbers:
    near = abs(_adversary(scope).preactivations.mT[:, None]) <= radius
    return scope.constant(near.astype(int).sum(2, keepdims=True))


tangents = Domain(
    "tangents",
    "ReLU networks with i.i.d. Gaussian rows and random output signs, and the worst points within R of them",
    sizes={
        "m": Size("width", most=20_000),
        "n": Size("number of inputs", index="i", each="example"),
        "d": Size("input dimension", in_a_draw=False),
    },
    parameters={
        "m": Parameter("width", positive=True, multiple_of=1, is_width=True),
        "R": Parameter("radius of the ball around W0 in the Frobenius norm", positive=True, draw=spread("R", _RADIUS)),
        "sample.inputs": Parameter(axes=["n", "d"], latex="x_i"),
        "net.neurons": Parameter(
            axes=["m", "d"], latex="w_{0,j}", random=lambda rng, scope: rng.standard_normal(scope.shape("net.neurons"))
        ),
        "net.signs": Parameter(
            axes=["m"],
            latex="a_j",
            among=(-1, 1),
            random=lambda rng, scope: 2 * rng.integers(2, size=scope.shape("net.signs")) - 1,
        ),
    },
    symbols={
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
        "kink_count": Symbol(r"\left|\{j : |w_{0,j}^\top x_i| \le #1\}\right|", NEAR_A_KINK, _kink_count, "i", 1),
    },
    in_floats=FloatAdversary,
    in_balls=BallAdversary,
    standing=[
        Hypothesis(
            "The network",
            words="f(x; W) is the sum of a_j relu(w_j . x)/sqrt(m), with random signs a_j. The inputs are fixed and "
            "have norm 1, and the rows of W0 are i.i.d. standard Gaussian.",
            known="construction",
        )
    ],
    instances=_space,
    describe=lambda scope: numbers_read(scope, ["m"]),
    terms=[
        Term("f", "the network", r"f(x; W) = \frac{1}{\sqrt{m}} \sum_j a_j \max\{w_j^\top x, 0\}"),
        Term("W_0", "the initial weights, with i.i.d. standard Gaussian rows w_{0,j}"),
        Term("x_i", "input i, which has norm 1"),
        Term("V", "any weights within R of W0 in the Frobenius norm, and so is W"),
    ],
    custom=False,
)
