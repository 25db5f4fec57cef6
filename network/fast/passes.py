"""The outputs and the gradient of some rows, block by block."""

from __future__ import annotations

import numpy as np

from lemmacheck.network.activations import active, as_gates, relu
from lemmacheck.network.arrays import Inputs, PerInput, PerRowAndInput, Weights
from lemmacheck.network.fast.blocks import ENTRIES, product_blocks
from lemmacheck.network.fast.patterns import pack, unpack
from lemmacheck.network.fast.rows import Forward, Keep, Rows
from lemmacheck.network.layer import row_gradients

HELD_ENTRIES = 32 * ENTRIES  # 16 MB: up to this size, arrays over all the rows are held between passes


class Passes:
    """The two halves of a step on fixed inputs: `forward` at the rows' moves, then `gradient` at the same point.

    Where the inputs are only `observed`, there is no gradient, and `forward` also takes a batch of points.
    """

    def __init__(self, rows: Rows, inputs: Inputs, observed: bool = False) -> None:
        self.rows, self.inputs = rows, inputs
        self.fortran_inputs = np.asfortranarray(inputs)
        self.blocks = product_blocks(len(rows), inputs)
        self.small = len(rows) * max(inputs.shape) <= HELD_ENTRIES
        self.keep = _keeper(rows, self.small, observed)
        self.prepared = {block.start: self._prepare(block) for block in self.blocks} if self.small else {}
        self.kept: dict[int, np.ndarray] = {}  # for the gradient, by each block's first row

    def _prepare(self, block: slice) -> Forward:
        return self.rows.forward(self.fortran_inputs, block, self.keep)

    def forward(self, moves: Weights) -> PerInput:
        """The rows' part of the outputs."""

        def work(block: slice) -> PerInput:
            forward = self.prepared[block.start] if self.small else self._prepare(block)
            self.kept[block.start], outputs = forward(moves)
            return outputs

        return self.rows.threads.sum(work, self.blocks)

    def gradient(self, output_gradient: PerInput) -> Weights:
        rows, gradient = self.rows, np.empty(self.rows.moves.shape)
        weighted_inputs = output_gradient[:, None] * self.inputs

        def work(block: slice) -> None:
            row_gradients(rows.signs[block], self._gates(block), weighted_inputs, gradient[block])

        rows.threads.each(work, self.blocks)
        return gradient

    def _gates(self, block: slice) -> PerRowAndInput:
        rows, kept = self.rows, self.kept.pop(block.start)
        if rows.activation is relu:
            return as_gates(kept) if self.small else unpack(kept, len(self.inputs))
        z = kept if self.small else rows.preactivations(self.fortran_inputs, block)[0]
        return rows.activation.gate(z, rows.net.root)


def _keeper(rows: Rows, small: bool, observed: bool) -> Keep | None:
    """What `_gates` needs of the pre-activations: a ReLU's pattern, packed if it is large, or else all of them.

    Where those are too many to hold, nothing is kept, and they are computed again.
    """
    if observed:
        return None
    if rows.activation is relu:
        return active if small else lambda z: pack(active(z))
    return np.copy if small else None
