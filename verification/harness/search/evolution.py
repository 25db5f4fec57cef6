"""Evolution on islands of genes in [0, 1]. It knows nothing of claims."""

from __future__ import annotations

from typing import Any

import numpy as np

PARENTS = 12
PATIENCE = 6  # generations without progress, after which an island starts anew


class Islands:
    """Each keeps its best PARENTS: `genes` is (islands, PARENTS, genes), best first, and lower `scores` are better.

    `weights` says how often each gene jumps. `admitted` holds random members that met the constraints.
    """

    def __init__(self, count: int, brood: int, weights: Any, rng: np.random.Generator) -> None:
        self.rng, self.brood, self.weights = rng, brood, weights
        self.genes, self.admitted = np.zeros((count, PARENTS, len(weights))), np.zeros((0, len(weights)))
        self.scores, self.idle = np.full((count, PARENTS), np.inf), np.zeros(count, int)

    def offspring(self) -> Any:
        """(islands, brood, genes)."""
        count, _, width = self.genes.shape
        mode, pull, rate, reach, *picks = self.rng.random((7, count, self.brood, 1))
        dice, children = self.rng.random((2, count, self.brood, width))
        if len(self.admitted) > 20:
            # Most fresh genes are dealt from the admitted, so that more of the children meet the constraints.
            dealt = pull[..., 0] < 0.7
            children[dealt] = self.admitted.take(
                (children[dealt] * len(self.admitted)).astype(int) * width + np.arange(width)
            )

        # A difference of two parents follows a ridge. Plateaus give it no slope, so genes also jump and creep.
        bred = (mode[..., 0] < 0.92) & (self.scores[:, :1] < np.inf)
        island, fresh = np.nonzero(bred)[0], children[bred]
        mode, pull, rate, reach = mode[bred], pull[bred], rate[bred], reach[bred]
        ranks = (picks[0] ** 2, picks[1], picks[2])
        elite, first, second = (self.genes[island, (rank[bred][:, 0] * PARENTS).astype(int)] for rank in ranks)
        follows, jumps = mode < 0.4, (mode >= 0.4) & (mode < 0.67)
        step = np.where(follows, (0.3 + pull) * (first - second), (fresh - 0.5) * 10 ** (-0.4 - 2 * reach))
        share = np.where(
            jumps, (0.7 + 5 * rate**2) * self.weights, np.where(follows, np.where(rate < 0.3, 0.4, 1), 0.04 + rate**3)
        )
        children[bred] = np.where(dice[bred] < share, np.where(jumps, fresh, np.clip(elite + step, 0, 1)), elite)
        return children

    def select(self, island: int, children: Any, scores: Any) -> None:
        """Equal scores count once, or copies of one member would crowd out the rest."""
        before = self.scores[island, 0]
        scores = np.concatenate([scores, self.scores[island]])
        order = np.argsort(scores, kind="stable")
        repeated = np.diff(scores[order], prepend=-np.inf) < 1e-9
        best = order[np.argsort(repeated, kind="stable")[:PARENTS]]
        self.genes[island], self.scores[island] = np.concatenate([children, self.genes[island]])[best], scores[best]
        self.idle[island] = 0 if self.scores[island, 0] < before - 3e-3 else self.idle[island] + 1

    def clear(self, island: int) -> None:
        self.scores[island], self.idle[island] = np.inf, 0
