"""The exact drift of folded rows at every step, by branch and bound over time."""

from __future__ import annotations

from typing import Any

import numpy as np

from lemmacheck.network.blocks import ENTRIES, blocks, product_blocks
from lemmacheck.network.layer import gradients_under, lengths
from lemmacheck.network.patterns import unpack
from lemmacheck.network.rows import Rows


def longest_move(push: Any, inputs: Any, spectral: Any) -> Any:
    """A bound on |sum_i gate_i push_i x_i| for any gates, each being 1/2 +- 1/2. `spectral` is the inputs' 2-norm."""
    return (lengths(push @ inputs) + np.minimum(np.abs(push).sum(axis=-1), spectral * lengths(push))) / 2


def unfold(rows: Rows, far: Any, bits: Any, inputs: Any, path: Any, drift: Any) -> None:
    """Move the `far` rows along a path of pushes (k + 1, n), raising drift (k,) to their largest |move| on the way."""
    n, spectral = len(inputs), np.linalg.norm(inputs, 2)

    def moved(which: Any, push: Any) -> Any:
        return gradients_under(push, rows.signs[which], unpack(bits[which], n), inputs) + rows.moves[which]

    def measure(which: Any, times: slice) -> Any:
        """Raise the drift at `times`, and give the rows' lengths at the last of them."""
        last = np.empty(len(which))
        for block in blocks(len(which), n + len(path[times]) * inputs.shape[1]):
            sizes = lengths(moved(which[block], path[times]))
            drift[times], last[block] = np.maximum(drift[times], sizes.max(axis=1, initial=0)), sizes[-1]
        return last

    def threshold(a: int, b: int) -> float:
        """A row that is this short at b stays within the drift since a: its length is convex along the chord."""
        arc = np.abs(np.diff(path[a : b + 1], axis=0)).sum(axis=1).cumsum() + 1e-300
        along = arc[:-1] / arc[-1]
        off = path[a + 1 : b] - path[a] - along[:, None] * (path[b] - path[a])
        stray = longest_move(off, inputs, spectral)
        return ((drift[a + 1 : b] - stray - (1 - along) * drift[a]) / along).min()

    def search(which: Any, sizes: Any, a: int, b: int) -> list[Any]:
        """Settle the times between a and b, or split them, given the lengths at b of the rows that may lead there."""
        if b - a < 2 or not len(which):
            return []
        leader = which[[sizes.argmax()]]
        measure(leader, slice(a + 1, b))
        keep = np.flatnonzero(sizes > threshold(a, b))
        # On few inputs a large share of the rows are copies of the leader.
        tied = keep[sizes[keep] == sizes.max()]
        unsigned = rows.signs[leader] * rows.moves[leader]
        copies = (bits[which[tied]] == bits[leader]).all(axis=1)
        copies &= (rows.signs[which[tied], None] * rows.moves[which[tied]] == unsigned).all(axis=1)
        keep = np.setdiff1d(keep, tied[copies], assume_unique=True)
        which, sizes, middle = which[keep], sizes[keep], (a + b) // 2
        if len(which) * (b - a) * inputs.shape[1] <= ENTRIES:
            measure(which, slice(a + 1, b))
            return []
        return [(which, sizes, middle, b), (which, measure(which, slice(middle, middle + 1)), a, middle)]

    def move(block: slice) -> int:
        which = slice(part.start + block.start, part.start + block.stop)
        rows.moves[which] = moved(which, path[-1] - path[0])
        sizes[block] = lengths(rows.moves[which])
        return 0

    path = path - path[-1]  # the search starts from the rows' new places
    for first in range(0, len(rows), 16 * ENTRIES):
        part = slice(first, first + 16 * ENTRIES)
        sizes = lengths(rows.moves[part])
        drift[0] = max(drift[0], sizes.max(where=far[part], initial=0))
        rows.total(move, product_blocks(len(sizes), inputs))
        unsettled = [(first + np.flatnonzero(far[part]), sizes[far[part]], 0, len(drift))]
        while unsettled:
            unsettled += search(*unsettled.pop())
