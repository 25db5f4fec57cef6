"""The network's tangent features and their Gram matrix."""

from __future__ import annotations

from typing import Any

import numpy as np

from lemmacheck.network.activations import Activation, relu
from lemmacheck.network.blocks import blocks
from lemmacheck.network.model import Network
from lemmacheck.network.validation import require_memory, unit_rows


def _features(net: Network, inputs: Any, moves: Any, activation: Activation, rows: slice) -> Any:
    layer = net.layer(inputs, activation, rows)
    gates = layer.gates(0.0 if moves is None else layer.change(moves[rows]))
    return (layer.signs * np.sqrt(layer.shares))[:, None] * gates


def jacobian(net: Network, inputs: Any, moves: Any = None, activation: Activation = relu) -> Any:
    """Row i is (3.3) at x_i and W = W1 + moves / sqrt(m): (n, rows * d).

    A counted row's columns are scaled by sqrt(count), which keeps the singular values of the full Jacobian.
    """
    inputs = unit_rows("inputs", inputs, net.weights.shape[1])
    require_memory(len(inputs) * net.weights.size, f"The Jacobian of {len(net.weights)} rows", "use gram")
    features = _features(net, inputs, moves, activation, slice(None))
    return np.einsum("ji,ik->ijk", features, inputs, order="C").reshape(len(inputs), -1)


def gram(net: Network, inputs: Any, moves: Any = None, activation: Activation = relu) -> Any:
    """The Jacobian times its transpose: (n, n)."""
    inputs = unit_rows("inputs", inputs, net.weights.shape[1])
    require_memory(3 * len(inputs) ** 2, f"The Gram matrix of {len(inputs)} inputs", "pass fewer inputs")
    parts = (_features(net, inputs, moves, activation, rows) for rows in blocks(len(net.weights), len(inputs)))
    return sum(part.T @ part for part in parts) * (inputs @ inputs.T)
