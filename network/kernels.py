"""The network's tangent features and their Gram matrix."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.network.activations import Activation, relu
from lemmacheck.network.arrays import Floats, Inputs, PerRowAndInput, Weights
from lemmacheck.network.fast.blocks import blocks
from lemmacheck.network.layer import lengths
from lemmacheck.network.memory import require_memory
from lemmacheck.network.model import Network
from lemmacheck.network.validation import unit_rows


def _features(
    net: Network, inputs: Inputs, moves: Weights | None, activation: Activation, rows: slice
) -> PerRowAndInput:
    layer = net.layer(inputs, activation, rows)
    if net.merging and moves is not None:
        net.merging.require_within_reach(lengths(moves[rows]).max() / net.root)
    gates = layer.gates(0.0 if moves is None else layer.change(moves[rows]))
    return (layer.signs * np.sqrt(layer.shares))[:, None] * gates


def jacobian(net: Network, inputs: ArrayLike, moves: Weights | None = None, activation: Activation = relu) -> Floats:
    """Row i is (3.3) at x_i and W = W1 + moves / sqrt(m): (n, rows * d).

    A counted row's columns are scaled by sqrt(count), which keeps the singular values of the full Jacobian.
    """
    X = unit_rows("inputs", inputs, net.weights.shape[1])
    require_memory(len(X) * net.weights.size, f"The Jacobian of {len(net.weights)} rows", "use gram")
    features = _features(net, X, moves, activation, slice(None))
    return np.einsum("ji,ik->ijk", features, X, order="C").reshape(len(X), -1)


def gram(net: Network, inputs: ArrayLike, moves: Weights | None = None, activation: Activation = relu) -> Floats:
    """The Jacobian times its transpose: (n, n)."""
    X = unit_rows("inputs", inputs, net.weights.shape[1])
    require_memory(3 * len(X) ** 2, f"The Gram matrix of {len(X)} inputs", "pass fewer inputs")
    parts = (_features(net, X, moves, activation, rows) for rows in blocks(len(net.weights), len(X)))
    return sum(part.T @ part for part in parts) * (X @ X.T)
