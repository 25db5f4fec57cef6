"""Unfolds rows, and finds their exact drift at every step in between, by branch and bound over time."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from lemmacheck.network.arrays import Bits, Bools, Floats, Inputs, Ints, PerInput, Selection, Weights
from lemmacheck.network.fast.blocks import ENTRIES, MOST_ENTRIES, blocks, product_blocks
from lemmacheck.network.fast.patterns import unpack
from lemmacheck.network.fast.rows import Rows
from lemmacheck.network.layer import TINY, gradients_under, lengths, longest_move


class Interval(NamedTuple):
    """The times strictly between `start` and `end`, and the rows that may have moved farthest at one of them."""

    candidates: Ints
    at_end: Floats  # the lengths of their moves
    start: int
    end: int


def unfold(rows: Rows, far: Bools, bits: Bits, inputs: Inputs, path: Floats, drift: Floats) -> None:
    """Move rows along a path of coefficients (k + 1, n), and raise drift (k,) to the `far` ones' longest move on it.

    The other rows are moved too, as if they had kept their gates: the caller knows where they really are.
    """
    unfolding = _Unfolding(rows, bits, inputs, path - path[-1], drift)
    for first in range(0, len(rows), MOST_ENTRIES):
        part = slice(first, first + MOST_ENTRIES)
        sizes = lengths(rows.moves[part])
        drift[0] = max(drift[0], sizes.max(where=far[part], initial=0))
        rows.threads.each(partial(unfolding.move_to_the_end, first, sizes), product_blocks(len(sizes), inputs))
        unsettled = [Interval(first + np.flatnonzero(far[part]), sizes[far[part]], 0, len(drift))]
        while unsettled:
            unsettled += unfolding.settle_or_split(unsettled.pop())


@dataclass(frozen=True)
class _Unfolding:
    rows: Rows
    bits: Bits
    inputs: Inputs
    path: Floats  # counted from its end, since the search starts from the rows' new places
    drift: Floats

    @cached_property
    def spectral_norm(self) -> float:
        return float(np.linalg.norm(self.inputs, 2))

    def moved(self, which: Selection, coefficients: PerInput) -> Weights:
        gates = unpack(self.bits[which], len(self.inputs))
        return gradients_under(coefficients, self.rows.signs[which], gates, self.inputs) + self.rows.moves[which]

    def move_to_the_end(self, first: int, sizes: Floats, block: slice) -> None:
        """The block is counted from the row `first`, as are the `sizes`, which get the lengths of the new moves."""
        which = slice(first + block.start, first + block.stop)
        self.rows.moves[which] = self.moved(which, self.path[-1] - self.path[0])
        sizes[block] = lengths(self.rows.moves[which])

    def settle_or_split(self, interval: Interval) -> list[Interval]:
        """Measure the row that leads at the end, drop the rows that cannot pass it, and halve if many are left."""
        candidates, at_end, start, end = interval
        if end - start < 2 or not len(candidates):
            return []
        between = slice(start + 1, end)
        leader = candidates[[at_end.argmax()]]
        self.measure(leader, between)
        keep = np.flatnonzero(at_end > self.harmless_length(start, end))
        # On few inputs a large share of the rows are copies of the leader.
        tied = keep[at_end[keep] == at_end.max()]
        keep = np.setdiff1d(keep, tied[self.are_copies(candidates[tied], leader)], assume_unique=True)
        candidates, at_end = candidates[keep], at_end[keep]
        if len(candidates) * (end - start) * self.inputs.shape[1] <= ENTRIES:
            self.measure(candidates, between)
            return []
        middle = (start + end) // 2
        at_middle = self.measure(candidates, slice(middle, middle + 1))
        return [Interval(candidates, at_end, middle, end), Interval(candidates, at_middle, start, middle)]

    def measure(self, which: Ints, times: slice) -> Floats:
        """Raise the drift at `times`, and give the lengths of the rows' moves at the last of them."""
        (n, dim), coefficients = self.inputs.shape, self.path[times]
        last = np.empty(len(which))
        for block in blocks(len(which), n + len(coefficients) * dim):
            sizes = lengths(self.moved(which[block], coefficients))
            self.drift[times] = np.maximum(self.drift[times], sizes.max(axis=1, initial=0))
            last[block] = sizes[-1]
        return last

    def harmless_length(self, start: int, end: int) -> float:
        """A move that is this short at `end` was within the drift since `start`: its length is convex on the chord."""
        path, drift, between = self.path, self.drift, slice(start + 1, end)
        arc = np.abs(np.diff(path[start : end + 1], axis=0)).sum(axis=1).cumsum() + TINY
        along = arc[:-1] / arc[-1]
        off_the_chord = path[between] - path[start] - along[:, None] * (path[end] - path[start])
        stray = longest_move(off_the_chord, self.inputs, self.spectral_norm)
        return ((drift[between] - stray - (1 - along) * drift[start]) / along).min()

    def are_copies(self, which: Ints, leader: Ints) -> Bools:
        """Whether each has the leader's gates and, up to its sign, the leader's move."""
        signs, moves = self.rows.signs, self.rows.moves
        same_gates = (self.bits[which] == self.bits[leader]).all(axis=1)
        same_move = (signs[which, None] * moves[which] == signs[leader] * moves[leader]).all(axis=1)
        return same_gates & same_move
