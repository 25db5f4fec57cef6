"""Some rows of a network in motion, and passes over them block by block."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lemmacheck.network.activations import Activation, relu
from lemmacheck.network.blocks import ENTRIES, Total, blocks
from lemmacheck.network.layer import Layer, row_gradients
from lemmacheck.network.model import Network
from lemmacheck.network.patterns import pack, unpack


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
        large = len(net.weights) * inputs > ENTRIES
        direct = large and net.width <= 2**26 and net.normals is None and activation.leak is not None
        return cls(
            net, activation, total, direct, None, net.weights, net.signs, net.shares, np.zeros(net.weights.shape)
        )

    def __len__(self) -> int:
        return len(self.signs)

    def take(self, rows: Any) -> Rows:
        parts = {name: getattr(self, name)[rows] for name in ("weights", "signs", "shares", "moves")}
        return replace(self, index=rows if self.index is None else self.index[rows], **parts)

    def layer(self, inputs: Any, block: slice) -> Layer:
        return self.net.layer(inputs, self.activation, block if self.index is None else self.index[block])

    def look(self, inputs: Any, block: slice, moves: Any, layer: Layer | None = None) -> tuple[Any, Any]:
        """The block's sqrt(m) w_j . x_i, and its part of the outputs, which leaves out Phi(W1) unless `direct`."""
        if self.direct:
            z = (self.net.root * self.weights[block] + moves[..., block, :]) @ inputs.T
            return z, (self.signs[block] * self.shares[block]) @ self.activation.value(z)
        layer = layer or self.layer(inputs, block)
        change = layer.change(moves[..., block, :])
        return layer.start + change, layer.outputs(change)


class Sweep:
    """The two halves of a step on fixed inputs: `forward`, then `gradient` at the same point."""

    def __init__(self, rows: Rows, inputs: Any) -> None:
        self.rows, self.inputs, self.blocks = rows, inputs, blocks(len(rows), len(inputs))
        kept = not rows.direct and len(rows) * len(inputs) <= 32 * ENTRIES
        self.layers = {block.start: rows.layer(inputs, block) for block in self.blocks if kept}
        self.packs = len(self.blocks) > 1 and rows.activation is relu
        self.seen: dict[int, Any] = {}

    def _look(self, block: slice, moves: Any) -> tuple[Any, Any]:
        return self.rows.look(self.inputs, block, moves, self.layers.get(block.start))

    def outputs(self, moves: Any) -> Any:
        """The rows' part of the outputs (..., n), from moves (..., rows, d)."""
        return self.rows.total(lambda block: self._look(block, moves)[1], self.blocks)

    def forward(self, moves: Any) -> Any:
        """`outputs`, remembering what `gradient` needs."""

        def work(block: slice) -> Any:
            z, outputs = self._look(block, moves)
            if self.packs:
                self.seen[block.start] = pack(z >= 0)
            elif len(self.blocks) == 1:
                self.seen[0] = z
            return outputs

        return self.rows.total(work, self.blocks)

    def gradient(self, moves: Any, pull: Any) -> Any:
        gradient = np.empty_like(moves)

        def work(block: slice) -> int:
            signs, seen = self.rows.signs[block], self.seen.get(block.start)
            if self.packs:
                gates = unpack(seen, len(pull))
            else:
                z = self._look(block, moves)[0] if seen is None else seen
                gates = self.rows.activation.gate(0.0, z, self.rows.net.root)
            gradient[block] = row_gradients(signs, gates, pull, self.inputs)
            return 0

        self.rows.total(work, self.blocks)
        return gradient
