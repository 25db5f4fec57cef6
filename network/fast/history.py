"""What a run records at each iterate, and the inputs whose outputs that needs."""

from __future__ import annotations

import numpy as np

from lemmacheck.network.arrays import Floats, Inputs, Number, PerRow, Selection, Weights
from lemmacheck.network.data import Points
from lemmacheck.network.layer import length
from lemmacheck.network.losses import Loss


class History:
    """Arrays for t = 1..T+1, of which the first `done` entries are filled."""

    def __init__(
        self, sample: Points, population: Points | None, loss: Loss, steps: int, reference: Weights | None = None
    ) -> None:
        self.loss, self.length, self.done = loss, steps + 1, 0
        self.inputs = sample.inputs  # then those that only the population has
        self.places: list[tuple[Points, Selection]] = [(sample, slice(len(sample.inputs)))]
        if population is not None:
            self.inputs, places = _union(sample.inputs, population.inputs)
            self.places.append((population, places))
        self.risks = np.empty((len(self.places), self.length))  # of the sample, then of any population
        self.drift = np.empty(self.length)  # times sqrt(m)
        self.distance = np.empty(self.length)
        self.reference, self.gap = reference, np.empty(self.length)  # a gap needs every row, so none may be folded

    def extend(self, moves: Weights, shares: PerRow, folded_squared_distance: Number, outputs: Floats) -> None:
        """Record k iterates, from moves (k, rows, d) and outputs (k, inputs). `unfold` adds the folded rows' drift."""
        times = slice(self.done, self.done + len(moves))
        self.done = times.stop
        squares = np.einsum("tjk,tjk->tj", moves, moves)
        self.drift[times] = np.sqrt(squares.max(axis=1, initial=0))
        self.distance[times] = np.sqrt(np.maximum(squares @ shares + folded_squared_distance, 0))
        if self.reference is not None:
            self.gap[times] = length(moves - self.reference, shares)
        for risk, (points, places) in zip(self.risks, self.places, strict=True):
            risk[times] = self.loss.value(points.labels * outputs[:, places]) @ points.shares


def _union(sample: Inputs, population: Inputs) -> tuple[Inputs, Selection]:
    """The sample's inputs followed by those new in the population, and where the population's lie among them."""
    n, both = len(sample), np.vstack([sample, population])
    _, first_of_its_kind, kind = np.unique(both, axis=0, return_index=True, return_inverse=True)
    first_seen = first_of_its_kind[kind.ravel()[n:]]
    kept = np.union1d(np.arange(n), first_seen)
    return both[kept], np.searchsorted(kept, first_seen)
