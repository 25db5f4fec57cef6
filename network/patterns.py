"""Activation patterns as packed bits, and merging the rows that share one."""

from __future__ import annotations

from typing import Any

import numpy as np

from lemmacheck.network.activations import as_gates


def pack(gates: Any) -> Any:
    """Booleans (rows, n) as bytes (rows, ceil(n / 8)). NumPy packs a flat array ten times faster than short rows."""
    rows, n = gates.shape
    if n % 8:
        gates = np.hstack([gates, np.zeros((rows, -n % 8), bool)])
    return np.packbits(gates).reshape(rows, gates.shape[1] // 8)


def unpack(bits: Any, n: int) -> Any:
    """The gates (rows, n), as floats."""
    return as_gates(np.unpackbits(bits).reshape(len(bits), 8 * bits.shape[1])[:, :n])


def rows_with(entries: Any) -> Any:
    """entries.any(axis=1), faster where rows are short and few entries are true."""
    mask = np.zeros(len(entries), bool)
    mask[np.flatnonzero(entries) // entries.shape[1]] = True
    return mask


def merge(bits: Any, weights: Any, signs: Any, counts: Any) -> tuple[Any, Any, Any]:
    """Weights, signs and counts with one row for each distinct row of bits. The mean weight keeps Phi(W1)."""
    if bits.shape[1] <= 2:
        labels = bits.view(f"u{bits.shape[1]}")[:, 0].astype(np.intp)
    else:
        labels = np.unique(bits.view(f"V{bits.shape[1]}")[:, 0], return_inverse=True)[1]
    mass = counts.astype(float)
    masses = np.bincount(labels, mass)
    used = masses > 0
    totals = np.zeros(len(used), counts.dtype)
    np.add.at(totals, labels, counts)
    means = np.stack([np.bincount(labels, mass * column)[used] / masses[used] for column in (signs, *weights.T)], 1)
    return means[:, 1:], np.sign(means[:, 0]), totals[used]
