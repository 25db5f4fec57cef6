"""ReLU rows far from every kink keep their gates for a while. Until then they are one linear model: a fold."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from lemmacheck.network.activations import active, as_gates
from lemmacheck.network.arrays import Bits, Bools, Floats, Number, PerInput, PerRow
from lemmacheck.network.fast.blocks import blocks
from lemmacheck.network.fast.patterns import pack
from lemmacheck.network.fast.regions import Geometry, Region, near_a_kink
from lemmacheck.network.fast.rows import Rows


@dataclass(frozen=True)
class Fold:
    """What the folded rows add to the outputs and to |W - W1|^2, as polynomials in the coefficients c."""

    outputs: Floats  # (inputs,): at c = 0
    gram: Floats  # (inputs, n): their derivative in c
    squared_distance: Number  # at c = 0
    half_gradient: PerInput  # half its derivative in c
    regions: tuple[Region, ...] = ()  # the polynomials are right while c is inside every one

    def at(self, coefficients: PerInput) -> Fold:
        """The same rows, with c counted from these coefficients (..., n)."""
        gain = coefficients @ self.gram.T
        half_gradient = self.half_gradient + gain[..., : len(self.half_gradient)]
        squared_distance = self.squared_distance + np.vecdot(coefficients, self.half_gradient + half_gradient)
        regions = tuple(replace(region, spent=region.spent + coefficients) for region in self.regions)
        return Fold(self.outputs + gain, self.gram, squared_distance, half_gradient, regions)

    def holds(self, geometry: Geometry, coefficients: PerInput) -> Bools:
        """Whether every folded row is sure to have its gates still: (...), for coefficients (..., n)."""
        return np.all([geometry.inside(region, coefficients) for region in self.regions], axis=0)

    def __add__(self, other: Fold) -> Fold:
        """The rows of both."""
        return Fold(
            self.outputs + other.outputs,
            self.gram + other.gram,
            self.squared_distance + other.squared_distance,
            self.half_gradient + other.half_gradient,
            self.regions + other.regions,
        )


def fold_far_rows(rows: Rows, geometry: Geometry, region: Region) -> tuple[Fold, Bools, Bits]:
    """Fold the rows that cannot flip inside the region. Also give their mask, and every row's pattern on the sample.

    The fold's outputs are those of all the rows, since that is quicker; the caller takes the near ones' away.
    """
    inputs, trained, n = geometry.inputs, geometry.trained, len(geometry.trained)
    far = np.empty(len(rows), bool)
    bits = np.empty((len(rows), math.ceil(n / 8)), np.uint8)

    def work(block: slice) -> Fold:
        signs, shares, moves = rows.signs[block], rows.shares[block], rows.moves[block]
        z, outputs = rows.preactivations(inputs, block)
        pattern = active(z)
        gates = as_gates(pattern)
        bits[block] = pack(pattern[:, :n])
        near = near_a_kink(z, z + geometry.change(signs, gates, region.end), region.radius)
        far[block] = ~near
        pattern[near] = False
        weighted_moves = (shares * far[block])[:, None] * moves
        half_gradient = np.vecdot(gates[:, :n].T @ (signs[:, None] * weighted_moves), trained)
        squared_distance = float(np.vdot(weighted_moves, moves))
        return Fold(outputs, _both_active(pattern, shares, n), squared_distance, half_gradient)

    # With fewer rows in a block, adding up the blocks' n by n matrices would take longer than making them.
    total = rows.threads.sum(work, blocks(len(rows), len(inputs), least=2 * n))
    return replace(total, gram=total.gram * (inputs @ trained.T), regions=(region,)), far, bits


def _both_active(pattern: Bools, shares: PerRow, n: int) -> Floats:
    """The share of the neurons that are active on both of two inputs, the second among the first n: (inputs, n)."""
    if (shares == shares[0]).all():  # float32 counts exactly up to 2^24, and twice as fast
        ones = pattern.view(np.uint8).astype(np.float32)
        return np.multiply(ones.T @ ones[:, :n], shares[0], dtype=float)
    gates = as_gates(pattern) * np.sqrt(shares)[:, None]
    return gates.T @ gates[:, :n]
