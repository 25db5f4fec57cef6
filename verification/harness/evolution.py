"""Differential evolution on islands of genes in [0, 1]. It knows nothing of claims."""

from __future__ import annotations

from typing import Any

import numpy as np

PATIENCE = 10  # generations without progress, after which an island starts anew


class Islands:
    """`genes` is (islands, members, genes), and lower `scores` are better."""

    def __init__(self, count: int, members: int, width: int, rng: np.random.Generator) -> None:
        self.rng, self.genes = rng, rng.random((count, members, width))
        self.scores, self.idle = np.full((count, members), np.inf), np.zeros(count, int)

    def offspring(self) -> Any:
        rng, genes = self.rng, self.genes
        count, members, width = genes.shape
        island = np.arange(count)[:, None]
        ranked = np.argsort(self.scores, axis=1)
        elite = genes[island, ranked[island, (rng.random((count, members)) ** 3 * members / 3).astype(int)]]
        first, second = (genes[island, rng.integers(members, size=(count, members))] for _ in range(2))
        mode, pull, rate, reach = rng.random((4, count, members, 1))
        dice, fresh = rng.random((2, count, members, width))

        donor = genes + (0.4 + 0.6 * pull) * (elite - genes + first - second)
        crossed = np.where(dice < np.where(rate < 0.4, 0.25, 1), donor, genes)
        # Plateaus and switches give differences no slope, so a few genes of a good member also jump or creep.
        few = dice < (0.7 + 4 * rate**2) / width
        jumped = np.where(few, fresh, elite)
        crept = elite + (fresh - 0.5) * 10 ** (-0.3 - 2.2 * reach) * (dice < 0.15 + 0.85 * rate**2)
        children = np.select([mode < 0.4, mode < 0.68, mode < 0.9], [crossed, jumped, crept], fresh)
        unscored = np.isinf(self.scores)[..., None]
        return np.clip(np.where(unscored, fresh, children), 0, 1)

    def select(self, island: int, children: Any, scores: Any) -> None:
        before = self.scores[island].min()
        better = scores <= self.scores[island]
        self.genes[island, better], self.scores[island, better] = children[better], scores[better]
        self.idle[island] = 0 if self.scores[island].min() < before - 2e-3 else self.idle[island] + 1

    def settle(self, island: int, candidates: Any, scores: Any) -> None:
        """Start anew from the best of these candidates."""
        best = np.argsort(scores, kind="stable")[: self.genes.shape[1]]
        self.genes[island], self.scores[island], self.idle[island] = candidates[best], scores[best], 0

    def clear(self, island: int) -> None:
        self.scores[island], self.idle[island] = np.inf, 0
