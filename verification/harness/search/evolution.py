"""Evolution on islands of genes in [0, 1]. It knows nothing of claims.

An island is a small group of parents that breeds apart from the others. The shares below were tuned with
`make measure`; they affect power, and never a verdict's truth.
"""

from __future__ import annotations

import numpy as np

from lemmacheck.verification.harness.arrays import Floats

PARENTS = 12
PATIENCE = 6  # generations without progress, after which an island starts anew
_PROGRESS = 3e-3  # the least fall of the best score that counts as progress
_SAME_SCORE = 1e-9

# A child is made in one of four ways, by where a uniform number falls among these.
_FOLLOW_BELOW = 0.4  # its parent plus the difference of two others, which follows a ridge
_JUMP_BELOW = 0.67  # a few of its parent's genes are drawn anew, which crosses a plateau
_CREEP_BELOW = 0.92  # its parent plus a small random step; the rest are wholly new
_DEALT_SHARE = 0.7  # of new children, whose genes are dealt from members that met the constraints
_ENOUGH_TO_DEAL = 20


class Islands:
    """Each keeps its best PARENTS: `genes` is (islands, PARENTS, genes), best first, and lower `scores` are better.

    `weights` says how often each gene jumps. `admitted` holds random members that met the constraints.
    """

    def __init__(self, count: int, children: int, weights: Floats, rng: np.random.Generator) -> None:
        self.rng, self.children, self.weights = rng, children, weights
        self.genes: Floats = np.zeros((count, PARENTS, len(weights)))
        self.admitted: Floats = np.zeros((0, len(weights)))
        self.scores: Floats = np.full((count, PARENTS), np.inf)
        self.idle = np.zeros(count, int)

    def offspring(self) -> Floats:
        """(islands, children, genes)."""
        count, _, width = self.genes.shape
        way, stride, rate, fineness, *picks = self.rng.random((7, count, self.children, 1))
        dice, children = self.rng.random((2, count, self.children, width))
        if len(self.admitted) > _ENOUGH_TO_DEAL:
            dealt = stride[..., 0] < _DEALT_SHARE
            donors = (children[dealt] * len(self.admitted)).astype(int)
            children[dealt] = self.admitted.take(donors * width + np.arange(width))

        bred = (way[..., 0] < _CREEP_BELOW) & (self.scores[:, :1] < np.inf)
        island, fresh = np.nonzero(bred)[0], children[bred]
        way, stride, rate, fineness = way[bred], stride[bred], rate[bred], fineness[bred]
        ranks = (picks[0] ** 2, picks[1], picks[2])  # the square favours the best parents
        parent, first, second = (self.genes[island, (rank[bred][:, 0] * PARENTS).astype(int)] for rank in ranks)
        follows = way < _FOLLOW_BELOW
        jumps = ~follows & (way < _JUMP_BELOW)

        step = np.where(follows, _along_ridge(first - second, stride), _creep(fresh, fineness))
        changed = np.where(jumps, fresh, np.clip(parent + step, 0, 1))
        share = np.where(jumps, _jumping(rate) * self.weights, np.where(follows, _following(rate), _creeping(rate)))
        children[bred] = np.where(dice[bred] < share, changed, parent)
        return children

    def select(self, island: int, children: Floats, scores: Floats) -> None:
        """Equal scores count once, or copies of one member would crowd out the rest."""
        before = self.scores[island, 0]
        scores = np.concatenate([scores, self.scores[island]])
        order = np.argsort(scores, kind="stable")
        repeated = np.diff(scores[order], prepend=-np.inf) < _SAME_SCORE
        best = order[np.argsort(repeated, kind="stable")[:PARENTS]]
        self.genes[island] = np.concatenate([children, self.genes[island]])[best]
        self.scores[island] = scores[best]
        self.idle[island] = 0 if self.scores[island, 0] < before - _PROGRESS else self.idle[island] + 1

    def clear(self, island: int) -> None:
        self.scores[island], self.idle[island] = np.inf, 0


def crept(genes: Floats, rng: np.random.Generator) -> Floats:
    """Each row, after a small random step in some of its genes."""
    (rate, fineness), (dice, direction) = rng.random((2, len(genes), 1)), rng.random((2, *genes.shape))
    return np.where(dice < _creeping(rate), np.clip(genes + _creep(direction, fineness), 0, 1), genes)


def _along_ridge(difference: Floats, uniform: Floats) -> Floats:
    """From 0.3 to 1.3 times the difference."""
    return (0.3 + uniform) * difference


def _creep(direction: Floats, uniform: Floats) -> Floats:
    """Steps of about 0.4 down to 0.004, evenly in their logarithm."""
    return (direction - 0.5) * 10 ** (-0.4 - 2 * uniform)


def _jumping(uniform: Floats) -> Floats:
    """How many genes jump on average: mostly one, and up to six."""
    return 0.7 + 5 * uniform**2


def _following(uniform: Floats) -> Floats:
    """The share of the genes that follow a ridge: mostly all."""
    return np.where(uniform < 0.3, 0.4, 1)


def _creeping(uniform: Floats) -> Floats:
    """The share of the genes that creep: mostly few."""
    return 0.04 + uniform**3
