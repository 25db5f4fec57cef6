"""How genes, the numbers in [0, 1] that the search varies, become the parameters of an instance."""

from __future__ import annotations

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Numbers
from lemmacheck.verification.harness.claims import layouts

# Just inside and just outside a boundary, by more than round-off: a witness there survives exact arithmetic.
BELOW, ABOVE = 1 - 1e-11, 1 + 1e-11

MAX_GENES = 6000  # the columns of a table whose names are not yet known
WRITTEN_OUT = 8  # an array with no longer axis has a gene for each entry
_COMMON_LAYOUT_SHARE = 0.4  # of the arrays that are laid out alike, as when rows follow the inputs; tuned
_ZERO_FILLER_SHARE = 0.5

Knots = Sequence[float]  # increasing values, between which `Genes.spread` draws


def signed(*knots: float) -> tuple[float, ...]:
    """Knots on both sides of zero, from the nonnegative ones."""
    return (*(-knot for knot in reversed(knots)), *knots)


def tiled(table: Floats, old: tuple[int, ...], new: tuple[int, ...]) -> Floats:
    """Each row's genes, repeated or cut along each axis. A vector has the first axis of a longer one's core."""
    axes = max(len(old), len(new), 1)
    old, new = (shape + (1,) * (axes - len(shape)) for shape in (old, new))
    places = np.ix_(*(np.arange(length) % had for had, length in zip(old, new, strict=True)))
    return table[:, np.arange(table.shape[1]).reshape(old)[places]]


@dataclass(frozen=True)
class Genes:
    """A table (batch, genes). A name gets its columns on first use, so only genes that matter are searched."""

    table: Floats
    columns: dict[str, slice]
    shapes: dict[str, tuple[int, ...]] = field(default_factory=dict)  # of each name's columns

    def uniform(self, name: str, *shape: int) -> Floats:
        """An array (batch, *shape). A large one is filled from a small core, by a layout that is itself a gene."""
        if max(shape, default=0) <= WRITTEN_OUT or not math.prod(shape):
            return self._written_out(name, shape)
        rows, columns = (shape[0], 1) if len(shape) == 1 else (math.prod(shape[:-1]), shape[-1])
        core = self._written_out(name, (min(rows, layouts.CORE), min(columns, layouts.CORE)))
        follows, own, filler = self._written_out(f"{name} layout", (3,)).T
        layout = np.where(follows < _COMMON_LAYOUT_SHARE, self._written_out("layout", ()), own)
        choice = np.minimum(layout * layouts.COUNT, layouts.COUNT - 1).astype(int)
        filler = np.where(
            filler < _ZERO_FILLER_SHARE, layouts.MIDDLE, (filler - _ZERO_FILLER_SHARE) / (1 - _ZERO_FILLER_SHARE)
        )
        return layouts.filled(core, filler, choice, rows, columns).reshape(len(core), *shape)

    def _written_out(self, name: str, shape: tuple[int, ...]) -> Floats:
        if name not in self.columns:
            start = max((part.stop for part in self.columns.values()), default=0)
            if start + math.prod(shape) > self.table.shape[1]:
                return self._borrowed(name, shape)
            self.columns[name], self.shapes[name] = slice(start, start + math.prod(shape)), shape
        own, had = self.table[:, self.columns[name]], self.shapes.get(name, shape)
        if math.prod(shape) and not math.prod(had):
            return self._borrowed(name, shape)
        return (own if had == shape else tiled(own, had, shape)).reshape(len(own), *shape)

    def _borrowed(self, name: str, shape: tuple[int, ...]) -> Floats:
        """A name for which the table has no room, such as one that only long runs read, shares others' columns."""
        columns = zlib.crc32(name.encode()) + np.arange(math.prod(shape))
        return self.table[:, columns % self.table.shape[1]].reshape(len(self.table), *shape)

    def choice(self, name: str, options: Sequence[float], *shape: int) -> Numbers:
        place = np.minimum(self.uniform(name, *shape) * len(options), len(options) - 1)
        return np.asarray(options)[place.astype(int)]

    def spread(self, name: str, knots: Knots, *shape: int) -> Floats:
        """Equally often between each two neighbouring knots: geometrically, or linearly next to zero.

        A repeated knot is an edge value that is hit exactly.
        """
        low, rates, rises = _segments(tuple(knots))
        place = self.uniform(name, *shape) * (len(knots) - 1)
        index = place.astype(int)
        part = place - index
        return low.take(index) * np.exp(part * rates.take(index)) + part * rises.take(index)


@cache
def _segments(knots: tuple[float, ...]) -> tuple[Floats, Floats, Floats]:
    """For each segment its start, its rate if it is geometric, and its rise if it is linear."""
    low, high = np.array(knots, float), np.array([*knots[1:], knots[-1]], float)
    linear = np.sign(low) * np.sign(high) <= 0
    rates = np.log(np.where(linear, 1, high) / np.where(linear, 1, low))
    return low, rates, linear * (high - low)
