"""How a row moves while it keeps its gates, and the regions within which it is sure to keep them.

Under (3.2), such a row moves by s_j sum_i gate_ji c_i x_i. The coefficients c (n,) are -eta times the sum of the output
gradients so far, and are the same for every row. So one check on c covers all the rows, and relies on no lemma.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lemmacheck.network.arrays import Bools, Floats, Inputs, Number, PerInput, PerRow, PerRowAndInput
from lemmacheck.network.fast.patterns import rows_with
from lemmacheck.network.layer import TINY, gradients_under


@dataclass(frozen=True)
class Region:
    """The coefficients within `radius` of the segment from 0 to `end`, as `Geometry.largest_change` measures it."""

    end: PerInput
    radius: float
    spent: Number = 0.0  # added to any coefficients that are checked: the way gone since the region was laid


class Geometry:
    """How coefficients change pre-activations. The first n inputs are the sample's, and any others only observed."""

    def __init__(self, inputs: Inputs, n: int) -> None:
        self.inputs = np.asfortranarray(inputs)  # which makes products with their transpose faster
        self.trained = inputs[:n]
        self._absolute_products = np.abs(self.trained @ inputs.T)

    def change(self, signs: PerRow, gates: PerRowAndInput, coefficients: PerInput) -> PerRowAndInput:
        """In the pre-activations of rows that keep these gates."""
        moves = gradients_under(coefficients, signs, gates[:, : len(self.trained)], self.trained)
        return moves @ self.inputs.T

    def largest_change(self, coefficients: PerInput) -> Floats:
        """A bound (...) on `change` for any gates, each being 1/2 +- 1/2."""
        from_signs = np.abs(coefficients) @ self._absolute_products
        from_halves = np.abs(coefficients @ self.trained @ self.inputs.T)
        return (from_signs + from_halves).max(axis=-1) / 2

    def inside(self, region: Region, coefficients: PerInput) -> Bools:
        """(...), for coefficients (..., n)."""
        total = region.spent + coefficients
        along = np.clip(component(total, region.end), 0, 1)
        return self.largest_change(total - along[..., None] * region.end) < region.radius


def component(vector: Floats, direction: Floats) -> Floats:
    """The multiple of `direction` that is nearest to `vector`; 0 if there is no direction."""
    return vector @ direction / (direction @ direction + TINY)


def near_a_kink(first: PerRowAndInput, last: PerRowAndInput, radius: float) -> Bools:
    """The rows with a pre-activation that comes within `radius` of zero on a straight way from `first` to `last`."""
    ever_below = (first < radius) | (last < radius)
    ever_above = (first > -radius) | (last > -radius)
    return rows_with(ever_below & ever_above)
