"""Some rows of a network in motion, and passes over them block by block."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lemmacheck.network.activations import Activation, active, as_gates, relu
from lemmacheck.network.blocks import ENTRIES, product_blocks
from lemmacheck.network.layer import row_gradients
from lemmacheck.network.losses import Curve
from lemmacheck.network.model import Network
from lemmacheck.network.patterns import pack, unpack
from lemmacheck.network.threads import Total

Look = Callable[[Any], tuple[Any, Any]]


@dataclass
class Rows:
    net: Network
    activation: Activation
    total: Total
    direct: bool  # whether float64 resolves W1 + moves / sqrt(m), which saves a matrix product per step
    index: Any  # into the network's rows; None for all
    weights: Any
    signs: Any
    shares: Any
    moves: Any

    @classmethod
    def of(cls, net: Network, activation: Activation, total: Total, inputs: int) -> Rows:
        large = len(net.weights) * inputs > ENTRIES // 8
        direct = large and net.width <= 2**26 and net.normals is None and activation.leak is not None
        return cls(
            net, activation, total, direct, None, net.weights, net.signs, net.shares, np.zeros(net.weights.shape)
        )

    def __len__(self) -> int:
        return len(self.signs)

    @property
    def some(self) -> slice:
        """Evenly spaced rows, about a thousand at most, that stand for all in an estimate."""
        return slice(None, None, max(len(self) // 1024, min(len(self) // 64, 32)) | 1)

    def take(self, rows: Any) -> Rows:
        parts = {name: getattr(self, name)[rows] for name in ("weights", "signs", "shares", "moves")}
        return replace(self, index=rows if self.index is None else self.index[rows], **parts)

    def viewer(self, inputs: Any, block: slice, keep: Curve | None) -> Look:
        """moves (..., rows, d) -> keep(z) for the block's z = sqrt(m) w_j . x_i, and its part of the outputs.

        That part is less Phi(W1) unless `direct`. z is overwritten afterwards. Inputs are fastest in Fortran order.
        """
        if not self.direct:
            layer = self.net.layer(inputs, self.activation, block if self.index is None else self.index[block])

            def apart(moves: Any) -> tuple[Any, Any]:
                change = layer.change(moves[..., block, :])
                return keep and keep(layer.start + change), layer.outputs(change)

            return apart
        first, columns, leak = self.net.root * self.weights[block], inputs.T, self.activation.leak
        outer = self.signs[block] * self.shares[block] / 2
        even, odd = (outer * (1 - leak), outer * (1 + leak)) if leak else (outer, outer)

        def together(moves: Any) -> tuple[Any, Any]:
            z = (weights := first + moves[..., block, :]) @ columns
            dot = np.dot if z.ndim == 2 else np.matmul  # on a vector, only the first lets the other threads run
            return keep and keep(z), dot(even, np.abs(z, z)) + dot(dot(odd, weights), columns)  # 2 relu(z) = |z| + z

        return together


class Passes:
    """The two halves of a step on fixed inputs: `forward`, then `gradient` at the same point.

    Where the inputs are only `observed`, there is no gradient, and `forward` also takes a batch of points.
    """

    def __init__(self, rows: Rows, inputs: Any, observed: bool = False) -> None:
        self.rows, self.inputs, self.blocks = rows, inputs, product_blocks(len(rows), inputs)
        self.small = len(rows) * max(inputs.shape) <= 32 * ENTRIES
        keep = np.copy if rows.activation is not relu else active if self.small else lambda z: pack(active(z))
        self.viewer = partial(rows.viewer, np.asfortranarray(inputs), keep=None if observed else keep)
        self.looks = {block.start: self.viewer(block) for block in self.blocks if self.small}
        self.kept: dict[int, Any] = {}

    def _look(self, block: slice) -> Look:
        return self.looks.get(block.start) or self.viewer(block)

    def forward(self, moves: Any) -> Any:
        """The rows' part of the outputs (..., n). It keeps what the gates need, if that is little or can be packed."""

        def work(block: slice) -> Any:
            kept, outputs = self._look(block)(moves)
            if self.small or self.rows.activation is relu:
                self.kept[block.start] = kept
            return outputs

        return self.rows.total(work, self.blocks)

    def gradient(self, moves: Any, pull: Any) -> Any:
        rows, pulled, gradient = self.rows, pull[:, None] * self.inputs, np.empty(moves.shape)

        def work(block: slice) -> int:
            kept = self.kept.pop(block.start, None)
            if rows.activation is relu:
                gates = as_gates(kept) if self.small else unpack(kept, len(pull))
            else:
                gates = rows.activation.gate(kept if self.small else self._look(block)(moves)[0], rows.net.root)
            row_gradients(rows.signs[block], gates, pulled, gradient[block])
            return 0

        rows.total(work, self.blocks)
        return gradient
