"""Some rows of a network, and how far they have moved."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from lemmacheck.network.activations import Activation
from lemmacheck.network.arrays import Inputs, Ints, PerInput, PerRow, PerRowAndInput, Weights
from lemmacheck.network.fast.blocks import ENTRIES
from lemmacheck.network.fast.threads import Threads
from lemmacheck.network.model import Network

FEW_PREACTIVATIONS = ENTRIES // 8  # up to so many, a step's time is NumPy's overhead, and no shortcut saves any
# Not tuned: adding W1 to the moves costs log2(sqrt(m)) bits, and this leaves 40 of float64's 53, or 12 digits.
WIDEST_SUMMED = 2**26
# An estimate looks at one row in 32, but at no fewer than 64 rows, and at no more than about 1,024.
ESTIMATE_SPACING, ESTIMATE_LEAST, ESTIMATE_MOST = 32, 64, 1024

# The pre-activations -> what the gradient needs of them: floats, booleans or packed bits.
Keep: TypeAlias = Callable[[PerRowAndInput], np.ndarray]
# All the rows' moves -> what is kept for one block, and its outputs.
Forward: TypeAlias = Callable[[Weights], tuple[np.ndarray, PerInput]]
NOTHING = np.empty(0)


@dataclass
class Rows:
    net: Network
    activation: Activation
    threads: Threads
    summed: bool  # whether W1 and the moves are added before the product with the inputs, which saves a product
    index: Ints | None  # into the network's rows; None for all
    weights: Weights
    signs: PerRow
    shares: PerRow
    moves: Weights

    @classmethod
    def of(cls, net: Network, activation: Activation, threads: Threads, inputs: int) -> Rows:
        """All the rows, at W1."""
        worth_it = len(net.weights) * inputs > FEW_PREACTIVATIONS
        summed = worth_it and net.width <= WIDEST_SUMMED and net.normals is None and activation.leak is not None
        moves = np.zeros(net.weights.shape)
        return cls(net, activation, threads, summed, None, net.weights, net.signs, net.shares, moves)

    def __len__(self) -> int:
        return len(self.signs)

    @property
    def representatives(self) -> slice:
        """Evenly spaced rows that stand for all in an estimate."""
        spacing = max(len(self) // ESTIMATE_MOST, min(len(self) // ESTIMATE_LEAST, ESTIMATE_SPACING))
        return slice(None, None, spacing if spacing % 2 else spacing + 1)

    def take(self, rows: Ints) -> Rows:
        return replace(
            self,
            index=rows if self.index is None else self.index[rows],
            weights=self.weights[rows],
            signs=self.signs[rows],
            shares=self.shares[rows],
            moves=self.moves[rows],
        )

    def preactivations(self, inputs: Inputs, block: slice) -> tuple[PerRowAndInput, PerInput]:
        """The block's z and outputs, as in `forward`, where the rows are now."""
        return self.forward(inputs, block, np.copy)(self.moves)

    def forward(self, inputs: Inputs, block: slice, keep: Keep | None) -> Forward:
        """Prepare to compute the block's z = sqrt(m) w_j . x_i and its outputs. With no `keep`, NOTHING is kept of z.

        The outputs are the block's part of Phi(W) if `summed`, and otherwise of Phi(W) - Phi(W1). z is overwritten
        afterwards. Inputs are fastest in Fortran order.
        """
        if not self.summed:
            layer = self.net.layer(inputs, self.activation, block if self.index is None else self.index[block])

            def apart(moves: Weights) -> tuple[np.ndarray, PerInput]:
                change = layer.change(moves[..., block, :])
                kept = keep(layer.start + change) if keep else NOTHING
                return kept, layer.outputs(change)

            return apart

        # A leaky ReLU is ((1 - leak) |z| + (1 + leak) z) / 2, and the second term needs no pass over z.
        origin, columns = self.net.root * self.weights[block], inputs.T
        on_absolute = on_linear = self.signs[block] * self.shares[block] / 2
        if leak := self.activation.leak:
            on_absolute, on_linear = on_absolute * (1 - leak), on_linear * (1 + leak)

        def summed(moves: Weights) -> tuple[np.ndarray, PerInput]:
            weights = origin + moves[..., block, :]
            z = weights @ columns
            kept = keep(z) if keep else NOTHING
            dot = np.dot if z.ndim == 2 else np.matmul  # on a vector, only the first lets the other threads run
            return kept, dot(on_absolute, np.abs(z, out=z)) + dot(dot(on_linear, weights), columns)

        return summed
