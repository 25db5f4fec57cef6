"""Activation patterns as packed bits."""

from __future__ import annotations

import numpy as np

from lemmacheck.network.activations import as_gates
from lemmacheck.network.arrays import Bits, Bools, PerRowAndInput


def pack(pattern: Bools) -> Bits:
    """Booleans (rows, n) as bytes (rows, ceil(n / 8)). NumPy packs a flat array ten times faster than short rows."""
    rows, n = pattern.shape
    if n % 8:
        pattern = np.hstack([pattern, np.zeros((rows, -n % 8), bool)])
    return np.packbits(pattern).reshape(rows, pattern.shape[1] // 8)


def unpack(bits: Bits, n: int) -> PerRowAndInput:
    """The gates, as floats."""
    padded = np.unpackbits(bits).reshape(len(bits), 8 * bits.shape[1])
    return as_gates(padded[:, :n])


def rows_with(entries: Bools) -> Bools:
    """entries.any(axis=1), faster where rows are short and few entries are true."""
    mask = np.zeros(len(entries), bool)
    mask[np.flatnonzero(entries) // entries.shape[1]] = True
    return mask
