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
_RAMP, _SCATTERED = len(_COPYING), len(_COPYING) + 1
COUNT = len(_COPYING) + 2


@lru_cache(maxsize=256)
def _sources(rows: int, columns: int) -> Indices:
    """For each copying layout, the entry of the flat core that each entry takes. The one past its end is the filler."""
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
    return np.array(found)


@lru_cache(maxsize=64)
def _scatter(rows: int, columns: int) -> Floats:
    """Fixed random numbers. A smaller table is a corner of a larger one."""
    return np.column_stack([np.random.default_rng(column).random(rows) for column in range(columns)]).ravel()


def filled(core: Floats, filler: Floats, layouts: Indices, rows: int, columns: int) -> Floats:
    """From cores (batch, <= CORE, <= CORE), and a filler and a layout for each, to (batch, rows * columns)."""
    entries = np.column_stack([core.reshape(len(core), -1), filler])
    genes = np.take_along_axis(entries, _sources(rows, columns)[np.minimum(layouts, _RAMP - 1)], axis=1)

    ramps, along = layouts == _RAMP, np.linspace(0, 1, rows)[:, None]
    first, last = (core[ramps][:, [row]][..., np.arange(columns) % core.shape[2]] for row in (0, -1))
    genes[ramps] = (first + along * (last - first)).reshape(-1, rows * columns)

    scattered = layouts == _SCATTERED
    genes[scattered] = (_scatter(rows, columns) + entries[scattered, :1]) % 1
    return genes
