"""Holds an architecture's gradient against finite differences of its output."""

from __future__ import annotations

import numpy as np

from lemmacheck.network import Activation
from lemmacheck.verification.harness.arrays import Floats
from lemmacheck.verification.models.architecture import Architecture, Matrices
from lemmacheck.verification.models.dense import passes

_OFF_THE_KINKS = 1e-3  # how far the point is moved first, as a share of each layer's size
_NUDGES = (1e-6, 1e-7)  # likewise. Where their two differences disagree, neither is trusted
_DISTRUST, _AGREEMENT, _ROUND_OFF = 100, 1e-4, 1e-6


def _size(matrices: Floats) -> Floats:
    largest = abs(matrices).max((-2, -1), keepdims=True)
    return np.where(largest > 0, largest, 1)


def wrong_layer(architecture: Architecture, w: Matrices, x: Floats, activation: Activation) -> str:
    """A trained layer in which the gradient is clearly not the derivative, near any network of this batch; else ""."""
    rng, sigma = np.random.default_rng(0), passes.Sigma(activation.value, activation.slope)
    w = {name: each + _OFF_THE_KINKS * _size(each) * rng.standard_normal(each.shape) for name, each in w.items()}
    outputs = architecture.output(w, x, sigma)
    pull = rng.standard_normal(outputs.shape)
    gradient = passes.gradient(architecture, w, x, sigma, lambda _: pull)

    def difference(name: str, along: Floats, nudge: float) -> Floats:
        up, down = (architecture.output({**w, name: w[name] + side * along}, x, sigma) for side in (nudge, -nudge))
        return (pull * (up - down)).sum((-2, -1)) / (2 * nudge)

    for name in architecture.trained:
        along = _size(w[name]) * rng.standard_normal(w[name].shape)
        claimed, (coarse, fine) = (gradient[name] * along).sum((-2, -1)), (difference(name, along, h) for h in _NUDGES)
        noise = _DISTRUST * abs(coarse - fine) + _ROUND_OFF * (1 + abs(pull * outputs).sum((-2, -1)))
        if (abs(claimed - coarse) > _AGREEMENT * abs(gradient[name] * along).sum((-2, -1)) + noise).any():
            return name
    return ""
