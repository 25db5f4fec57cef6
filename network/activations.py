"""Activations, and the change in one that stays exact when a neuron barely moves."""

from __future__ import annotations

from dataclasses import dataclass
from typing import SupportsIndex

import numpy as np

from lemmacheck.network.arrays import Bits, Bools, Curve, Floats, Number
from lemmacheck.network.losses import logistic

# Below this change in a pre-activation, Simpson's rule (error h^4 / 2880) beats subtracting two values (1e-16 / h).
SIMPSON_BELOW = 1e-3


@dataclass(frozen=True)
class Activation:
    """sigma and sigma'. `leak` is the left slope of a leaky ReLU, and None for a smooth activation.

    The methods take pre-activations in units of 1/sqrt(m): `start` at W1, its `change` since, and root = sqrt(m).
    """

    name: str
    value: Curve
    slope: Curve
    leak: float | None = None

    def gain_from(self, start: Floats, root: Number) -> Curve:
        """change -> sigma(start + change) - sigma(start), with no subtraction: that loses all digits at m = 1e32."""
        if (leak := self.leak) is None:
            return lambda change: self._smooth_gain(start / root, change / root, change, root)
        below, floor = np.minimum(start, 0), np.minimum(-start, 0)

        def gain(change: Floats) -> Floats:
            rectified = np.maximum(change + below, floor)
            return leak * change + (1 - leak) * rectified if leak else rectified

        return gain

    def _smooth_gain(self, z: Floats, h: Floats, change: Floats, root: Number) -> Floats:
        """At the pre-activation z, for its change h, both in ordinary units."""
        simpson = change * (self.slope(z) + 4 * self.slope(z + h / 2) + self.slope(z + h)) / 6
        return np.where(np.abs(h) < SIMPSON_BELOW, simpson, root * (self.value(z + h) - self.value(z)))

    def gate(self, z: Floats, root: Number) -> Floats:
        """sigma' at the pre-activation z = start + change."""
        return self.slope(z if self.leak is not None else z / root)

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[object, ...]:
        """A shipped activation goes to another process by name, so that it is still recognised there."""
        return self.name if self is relu or self is softplus else super().__reduce_ex__(protocol)


def active(z: Floats) -> Bools:
    """Where a ReLU's slope is 1. The paper's subgradient counts the kink in."""
    return z >= 0.0


def as_gates(pattern: Bools | Bits) -> Floats:
    """Booleans, or bytes of 0 and 1, as floats. NumPy converts bytes faster."""
    return pattern.view(np.uint8).astype(float)


def leaky_relu(leak: float) -> Activation:
    if not 0 <= leak <= 1:
        raise ValueError(f"The leak is {leak}; pass a left slope between 0 and 1.")
    return Activation("leaky-relu", lambda z: np.maximum(z, leak * z), lambda z: np.where(active(z), 1.0, leak), leak)


relu = Activation("relu", lambda z: np.maximum(z, 0), lambda z: as_gates(active(z)), 0.0)
softplus = Activation("softplus", lambda z: logistic.value(-z), lambda z: -logistic.slope(-z))
