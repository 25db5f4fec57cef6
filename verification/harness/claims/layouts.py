"""Fills a large array of genes from a small core, so that a large instance has few genes and much structure.

Random genes would never find an orthonormal frame or a hundred equal entries, which is where large instances are tight.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Indices

CORE = 4  # entries along each axis of the core
MIDDLE = 0.5  # the gene at which knots on both sides of zero give zero

# The layouts that copy entries of the core, each with the period at which it repeats them.
_COPYING = (
    ("tiled", 1),  # all entries are equal
    ("tiled", 1),
    ("tiled", 2),
    ("tiled", CORE),
    ("apart", 2),  # the first row and column differ from all the others
    ("apart", CORE),
    ("diagonal", 1),  # multiples of the identity, and simplices
    ("diagonal", 1),
    ("diagonal", 2),  # copies of a small instance on orthogonal coordinates
)
# Those with two values, which are mostly opposite: every pattern of them, orthogonal patterns, coin tosses, a step,
# and a chessboard, whose rows and columns all cancel though it has rank one.
_TWO_VALUED = ("binary", "hadamard", "coins", "triangular", "chessboard")
_OPPOSITE_SHARE = 0.6
_COPIED = len(_COPYING) + len(_TWO_VALUED)
_RAMP, _POWER_LAW, _SCATTERED = range(_COPIED, _COPIED + 3)
COUNT = _SCATTERED + 3  # the last ones are all scattered: general position is the commonest structure


@lru_cache(maxsize=256)
def _sources(rows: int, columns: int) -> Indices:
    """For each copying layout, the entry of the flat core that each entry takes.

    The two past its end are the filler, and the second value of a layout that has two.
    """
    core_rows, core_columns = min(rows, CORE), min(columns, CORE)
    i, k = np.indices((rows, columns))
    found = []
    for kind, period in _COPYING:
        row, column = (np.minimum(index, period - 1) if kind == "apart" else index % period for index in (i, k))
        if kind == "tiled" and columns <= CORE:
            column = k  # the rows are short vectors, which stay whole
        source = row * core_columns + column
        if kind == "diagonal":
            blocks = -(-min(rows, columns) // period)
            source = np.where((i // period - k // period) % blocks == 0, source, core_rows * core_columns)
        found.append(source.ravel())
    short, long = (k, i) if columns <= rows else (i, k)
    seconds = {
        "binary": long >> short % max(rows - 1, columns - 1, 1).bit_length(),
        "hadamard": np.bitwise_count(i & k if columns > 1 else i),
        "coins": _scatter(rows, columns).reshape(rows, columns) < 1 / 2,
        "triangular": k > i if columns > 1 else i >= rows / 2,
        "chessboard": i + k,
    }
    found += [np.where(seconds[kind] % 2, core_rows * core_columns + 1, 0).ravel() for kind in _TWO_VALUED]
    return np.array(found)


@lru_cache(maxsize=64)
def _scatter(rows: int, columns: int) -> Floats:
    """Fixed random numbers. A smaller table is a corner of a larger one."""
    return np.column_stack([np.random.default_rng(column).random(rows) for column in range(columns)]).ravel()


def filled(core: Floats, filler: Floats, layouts: Indices, rows: int, columns: int) -> Floats:
    """From cores (batch, <= CORE, <= CORE), and a filler and a layout for each, to (batch, rows * columns)."""
    flat = core.reshape(len(core), -1)
    second = np.where(flat[:, -1] < _OPPOSITE_SHARE, 1 - flat[:, 0], filler)
    entries = np.column_stack([flat, filler, second])
    genes = np.take_along_axis(entries, _sources(rows, columns)[np.minimum(layouts, _RAMP - 1)], axis=1)

    # Between geometric knots, the first ramp makes a geometric series and the second a power of the index.
    for layout, along in (_RAMP, np.arange(rows)), (_POWER_LAW, np.log1p(np.arange(rows))):
        ramps, share = layouts == layout, along[:, None] / max(along[-1], 1)
        first, last = (core[ramps][:, [row]][..., np.arange(columns) % core.shape[2]] for row in (0, -1))
        genes[ramps] = (first + share * (last - first)).reshape(-1, rows * columns)

    scattered = layouts >= _SCATTERED
    genes[scattered] = (_scatter(rows, columns) + entries[scattered, :1]) % 1
    return genes
