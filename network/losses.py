"""Losses of the margin a = y * Phi, with the constants that each declares for Assumption 1."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import SupportsIndex

import numpy as np

from lemmacheck.network.arrays import Curve, Floats, Number

LARGEST_EXPONENT = 700.0  # exp overflows from 710; capping it here changes no digit of the logistic slope


@dataclass(frozen=True)
class Loss:
    """A convex loss l >= 0 with |l'(a) - l'(b)| <= smoothness |a - b| and |l'| <= min(self_bound l, lipschitz)."""

    name: str
    value: Curve
    slope: Curve
    smoothness: Number
    self_bound: Number = 1.0
    lipschitz: Number = math.inf

    def rescaled(self, scale: Number = 1.0, shift: Number = 0.0, steepness: Number = 1.0) -> Loss:
        """The loss a -> scale * l(steepness * (a - shift)). Arrays give a batch of losses."""
        for name, value in (("scale", scale), ("steepness", steepness)):
            if not np.all(np.isfinite(value) & (np.asarray(value) > 0)):
                raise ValueError(f"A loss's {name} is {value}; pass a positive, finite number.")
        return Loss(
            f"rescaled {self.name}",
            lambda a: scale * self.value(steepness * (a - shift)),
            lambda a: scale * steepness * self.slope(steepness * (a - shift)),
            scale * steepness**2 * self.smoothness,
            steepness * self.self_bound,
            scale * steepness * self.lipschitz,
        )

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[object, ...]:
        """A shipped loss goes to another process by its name in this module, so that it is still recognised there."""
        return self.name.replace("-", "_") if LOSSES.get(self.name) is self else super().__reduce_ex__(protocol)


def _logistic_slope(a: Floats) -> Floats:
    odds = np.exp(np.minimum(-a, LARGEST_EXPONENT))
    return odds / (-1.0 - odds)


logistic = Loss("logistic", lambda a: np.logaddexp(0, -a), _logistic_slope, smoothness=0.25, lipschitz=1.0)

# exp(-a) on the right, continued by its tangent.
linexp = Loss(
    "linexp",
    lambda a: np.exp(-np.maximum(a, 0)) - np.minimum(a, 0),
    lambda a: -np.exp(-np.maximum(a, 0)),
    smoothness=1.0,
    lipschitz=1.0,
)

# 1/(1 + a) on the right, continued by its tangent.
polynomial_tail = Loss(
    "polynomial-tail",
    lambda a: 1 / (1 + np.maximum(a, 0)) - np.minimum(a, 0),
    lambda a: -1 / (1 + np.maximum(a, 0)) ** 2,
    smoothness=2.0,
    lipschitz=1.0,
)

# 1 + a^2 meets Assumption 1 although it is neither monotone nor Lipschitz.
quadratic = Loss("quadratic", lambda a: 1 + a * a, lambda a: 2 * a, smoothness=2.0)

# (Phi - y)^2 / 2 for labels +-1. It vanishes at a = 1, so it is not self-bounding.
squared = Loss("squared", lambda a: (1 - a) ** 2 / 2, lambda a: a - 1, smoothness=1.0, self_bound=math.inf)

LOSSES = {loss.name: loss for loss in (logistic, linexp, polynomial_tail, quadratic, squared)}
