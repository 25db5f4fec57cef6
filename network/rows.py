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

    def look(self, inputs: Any, block: slice, moves: Any, layer: Layer | None = None) -> tuple[Any, Any, Any]:
        """The block's sqrt(m) w_j . x_i, its gates, and its part of the outputs, less Phi(W1) unless `direct`."""
        if self.direct:
            z = (self.net.root * self.weights[block] + moves[..., block, :]) @ inputs.T
            gates = self.activation.slope(z)
            return z, gates, (self.signs[block] * self.shares[block]) @ (gates * z)  # (5.3)
        layer = layer or self.layer(inputs, block)
        change = layer.change(moves[..., block, :])
        z = layer.start + change
        gates = layer.gates(change) if self.activation.leak is None else self.activation.slope(z)
        return z, gates, layer.outputs(change)


class Sweep:
    """The two halves of a step on fixed inputs: `forward`, then `gradient` at the same point."""

    def __init__(self, rows: Rows, inputs: Any) -> None:
        self.rows, self.inputs, self.blocks = rows, inputs, blocks(len(rows), len(inputs))
        self.small = len(rows) * len(inputs) <= 32 * ENTRIES
        self.layers = {each.start: rows.layer(inputs, each) for each in self.blocks if self.small and not rows.direct}
        self.gates: dict[int, Any] = {}

    def _look(self, block: slice, moves: Any) -> tuple[Any, Any, Any]:
        return self.rows.look(self.inputs, block, moves, self.layers.get(block.start))

    def outputs(self, moves: Any) -> Any:
        """The rows' part of the outputs (..., n), from moves (..., rows, d)."""
        return self.rows.total(lambda block: self._look(block, moves)[2], self.blocks)

    def forward(self, moves: Any) -> Any:
        """`outputs`, keeping the gates where they are few or can be packed."""

        def work(block: slice) -> Any:
            z, gates, outputs = self._look(block, moves)
            if self.small or self.rows.activation is relu:
                self.gates[block.start] = gates if self.small else pack(z >= 0)
            return outputs

        return self.rows.total(work, self.blocks)

    def gradient(self, moves: Any, pull: Any) -> Any:
        def part(block: slice) -> Any:
            if (gates := self.gates.pop(block.start, None)) is None:
                gates = self._look(block, moves)[1]
            elif not self.small:
                gates = unpack(gates, len(pull))
            return row_gradients(self.rows.signs[block], gates, pull, self.inputs)

        def fill(block: slice) -> int:
            gradient[block] = part(block)
            return 0

        if len(self.blocks) == 1:
            return part(self.blocks[0])
        gradient = np.empty_like(moves)
        self.rows.total(fill, self.blocks)
        return gradient
