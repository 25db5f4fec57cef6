"""Samples, finite distributions, and the paper's two examples of data."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.network.arrays import Counts, Inputs, PerInput, Seed
from lemmacheck.network.memory import require_memory
from lemmacheck.network.validation import ROUND_OFF, finite, multiplicities, plus_or_minus, unit_rows, whole


@dataclass(frozen=True, eq=False, init=False)
class Points:
    """Unit inputs (n, d) with any real labels y (n,), and the share (n,) that each has in a risk."""

    inputs: Inputs
    y: PerInput
    shares: PerInput

    def __init__(self, X: ArrayLike, y: ArrayLike) -> None:
        object.__setattr__(self, "inputs", unit_rows("X", X).copy())  # as a frozen dataclass sets its own fields
        object.__setattr__(self, "y", finite("y", y, (len(self.inputs),)).copy())

    @cached_property
    def labels(self) -> PerInput:
        """y, for all that needs the paper's labels +-1. Any others are refused here."""
        return plus_or_minus("y", self.y, len(self.y))


@dataclass(frozen=True, eq=False, init=False)
class Sample(Points):
    """The training set S, in which row i occurs counts[i] times. `size` is the paper's n."""

    counts: Counts
    size: int

    def __init__(self, X: ArrayLike, y: ArrayLike, counts: ArrayLike | None = None) -> None:
        super().__init__(X, y)
        exact = multiplicities(counts, len(self.inputs)).astype(object)
        object.__setattr__(self, "counts", exact)
        object.__setattr__(self, "size", exact.sum())
        object.__setattr__(self, "shares", (exact / self.size).astype(float))


class Distribution(Points):
    """A distribution on finitely many points, uniform by default. Its population risk is an exact sum."""

    def __init__(self, X: ArrayLike, y: ArrayLike, probabilities: ArrayLike | None = None) -> None:
        super().__init__(X, y)
        n = len(self.inputs)
        shares = np.full(n, 1 / n) if probabilities is None else finite("probabilities", probabilities, (n,))
        if shares.min() < 0 or abs(shares.sum() - 1) > ROUND_OFF:
            raise ValueError(
                f"probabilities sum to {shares.sum():.12g} and the least is {shares.min():g}; "
                "pass nonnegative numbers that sum to 1."
            )
        object.__setattr__(self, "shares", shares / shares.sum())

    def draw(self, n: int, seed: Seed) -> Sample:
        """n independent draws, held as counts of the points that were drawn."""
        if (n := whole("n", n)) >= 2**63:
            raise ValueError(f"n is {n}; draw fewer than 2**63 points, or pass Sample(X, y, counts) directly.")
        counts = np.random.default_rng(seed).multinomial(n, self.shares)
        drawn = counts > 0
        return Sample(self.inputs[drawn], self.y[drawn], counts[drawn])


def linearly_separable(points: int, dim: int, margin: float, seed: Seed) -> Distribution:
    """Example 1: uniform on random points with y x_1 >= margin. The labels alternate.

    The first two points have y x = (margin, +-u), so no separator does better than e1.
    """
    points, dim = whole("points", points), whole("dim", dim)
    if not 0 < margin <= 1 or (dim == 1 and margin != 1):
        raise ValueError(f"margin is {margin} with dim = {dim}; pass a number in (0, 1], and 1 when dim is 1.")
    require_memory(4 * points * dim, f"A set of {points} points in dimension {dim}", "pass fewer points")
    rng = np.random.default_rng(seed)
    along = rng.uniform(margin, 1, (points, 1))
    across = rng.standard_normal((points, dim - 1))
    along[:2] = margin
    across[1:2] = -across[:1]
    if dim > 1:
        across *= np.sqrt(1 - along**2) / np.linalg.norm(across, axis=1, keepdims=True)
    labels = (-1.0) ** np.arange(points)
    return Distribution(labels[:, None] * np.hstack([along, across]), labels)


def noisy_xor(dim: int) -> Distribution:
    """The noisy 2-XOR distribution of Section 4.3: uniform on 2^dim points."""
    dim = whole("dim", dim, 3)
    points = 2 ** min(dim, 100)  # no memory holds that many, and a greater power takes long to compute
    require_memory(4 * dim * points, f"2-XOR on 2^{dim} points", "pass a smaller dim")
    index = np.arange(points)
    signal = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])[index % 4]
    higher_bits = (index[:, None] >> np.arange(2, dim)) & 1
    noise, labels = 1 - 2 * higher_bits, 1 - 2 * (index % 2)
    return Distribution(np.hstack([signal, noise]) / math.sqrt(dim - 1), labels)
