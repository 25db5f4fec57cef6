"""The losses, written out again in balls."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lemmacheck.network import Loss
from lemmacheck.network.losses import LOSSES
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls.arrays import balls, entrywise, from_user
from lemmacheck.verification.harness.balls.ball import Ball, maximum, minimum, operand
from lemmacheck.verification.harness.balls.holes import leaving_holes
from lemmacheck.verification.harness.balls.legality import require, whole
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.models.basic.loss_family import FALLING, LOSS_NUMBERS, QUADRATIC, VALLEY
from lemmacheck.verification.models.basic.loss_piece_balls import BallPieces
from lemmacheck.verification.models.setting import setting_in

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


class Curves(NamedTuple):
    value: Curve
    slope: Curve
    smoothness: Ball  # L
    self_bound: Ball | None  # L~, if the loss has one


def users(name: str, function: Callable[[Numbers], Numbers]) -> Curve:
    """A user's NumPy function, on one ball."""
    return lambda value: from_user(name, lambda: function(balls([value])), exact=True)[0]


def _of_setting(loss: Loss) -> Curves:
    self_bound = operand(loss.self_bound) if np.isfinite(loss.self_bound) else None
    if LOSSES.get(loss.name) is not loss:
        return Curves(users(loss.name, loss.value), users(loss.name, loss.slope), operand(loss.smoothness), self_bound)
    value, slope, smoothness = _LOSSES[loss.name]
    return Curves(value, slope, Ball(smoothness), self_bound)


class BallLoss:
    """The loss of one instance."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def read(self, name: str) -> Any:
        """A parameter, as a ball or as nested lists of balls."""
        return self.scope[name].tolist()[0]

    @cached_property
    def ell(self) -> Curves:
        if own := setting_in(self.scope).loss:
            return _of_setting(own)
        kind, c, s, k = map(self.read, LOSS_NUMBERS)
        require(whole(kind, 0) and kind <= VALLEY and c > 0 and k > 0, "the loss is outside the family")
        value, slope, smoothness = self._shape(kind.floor())
        return Curves(
            lambda a: c * value(k * (a - s)), lambda a: c * k * slope(k * (a - s)), c * k * k * Ball(smoothness), k
        )

    def _shape(self, kind: int) -> tuple[Curve, Curve, Ball | str]:
        if kind < FALLING:
            return list(_LOSSES.values())[kind]
        return self._pieces.value, self._pieces.slope, self._pieces.smoothness

    @cached_property
    def _pieces(self) -> BallPieces:
        left, right = self.read("loss.rises")
        flat = [Ball(0)] * len(right)
        return BallPieces(self.read("loss.widths"), [left, right if self.read("loss_kind") == VALLEY else flat])

    @cached_property
    def infimum(self) -> Numbers:
        kind = self.read("loss_kind")
        least = self._pieces.least if kind >= FALLING else Ball(int(kind == QUADRATIC))
        return balls([[self.read("loss_scale") * least]])

    def loss(self, margins: Numbers) -> Numbers:
        return entrywise(leaving_holes(self.ell.value), margins)

    def slope(self, margins: Numbers) -> Numbers:
        return entrywise(leaving_holes(self.ell.slope), margins)

    @cached_property
    def smoothness(self) -> Numbers:
        return balls([[self.ell.smoothness]])

    @cached_property
    def self_bound(self) -> Numbers:
        require(self.ell.self_bound is not None, "this loss has no L~")
        return balls([[self.ell.self_bound]])
