"""The losses, written out again in balls."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from lemmacheck.network.losses import LOSSES
from lemmacheck.verification.harness.balls.arrays import balls, each
from lemmacheck.verification.harness.balls.ball import Ball, maximum, minimum
from lemmacheck.verification.harness.balls.legality import require, whole

Curve = Callable[[Ball], Ball]


def softplus(z: Ball) -> Ball:
    return maximum(z, 0) + (-abs(z)).exp().log1p()


def sigmoid(z: Ball) -> Ball:
    return minimum(z, 0).exp() / (1 + (-abs(z)).exp())


# name -> (l, l', L); the first four in the order of the parameter loss_kind
_LOSSES: dict[str, tuple[Curve, Curve, str]] = {
    "logistic": (lambda a: softplus(-a), lambda a: -sigmoid(-a), "1/4"),
    "linexp": (lambda a: (-maximum(a, 0)).exp() + maximum(-a, 0), lambda a: -(-maximum(a, 0)).exp(), "1"),
    "quadratic": (lambda a: 1 + a * a, lambda a: 2 * a, "2"),
    "polynomial-tail": (
        lambda a: 1 / (1 + maximum(a, 0)) + maximum(-a, 0),
        lambda a: -1 / (1 + maximum(a, 0)) ** 2,
        "2",
    ),
    "squared": (lambda a: (a - 1) * (a - 1) / 2, lambda a: a - 1, "1"),
}


def users(function: Callable[[Any], Any]) -> Curve:
    return lambda value: each(function, balls([value]))[0]


class BallLoss:
    def __init__(self, scope: Any) -> None:
        self.scope = scope

    def read(self, name: str) -> Any:
        return self.scope[name].tolist()[0]

    @cached_property
    def ell(self) -> tuple[Curve, Curve, Ball, Any]:
        """l, l', L and L~."""
        if own := self.scope.setting.loss:
            if not any(own is shipped for shipped in LOSSES.values()):
                return users(own.value), users(own.slope), Ball(own.smoothness), own.self_bound
            return *_LOSSES[own.name][:2], Ball(_LOSSES[own.name][2]), own.self_bound
        kind, c, s, k = (self.read(f"loss_{part}") for part in ("kind", "scale", "shift", "steepness"))
        require(whole(kind, 0) and kind < 4 and c > 0 and k > 0, "the loss is outside the family")
        value, slope, smoothness = list(_LOSSES.values())[kind.floor()]
        return lambda a: c * value(k * (a - s)), lambda a: c * k * slope(k * (a - s)), c * k * k * Ball(smoothness), k

    @property
    def formula(self) -> str:
        """The member of the family, for a reader."""
        kind, c, s, k = (float(self.read(f"loss_{part}")) for part in ("kind", "scale", "shift", "steepness"))
        argument = f"a {'-+'[s < 0]} {abs(s):.7g}" if s else "a"
        argument = argument if k == 1 else f"{k:.7g}*({argument})"
        return f"{c:.7g}*" * (c != 1) + f"{list(_LOSSES)[int(kind)]}({argument})"

    def loss(self, margins: Any) -> Any:
        return np.frompyfunc(self.ell[0], 1, 1)(margins)

    def slope(self, margins: Any) -> Any:
        return np.frompyfunc(self.ell[1], 1, 1)(margins)

    @cached_property
    def smoothness(self) -> Any:
        return balls([[self.ell[2]]])

    @cached_property
    def self_bound(self) -> Any:
        require(float(self.ell[3]) < np.inf, "this loss has no L~")
        return balls([[self.ell[3]]])
