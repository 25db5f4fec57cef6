"""Merging the rows that gradient descent cannot tell apart."""

from __future__ import annotations

from typing import Any

import numpy as np


def label_patterns(bits: Any) -> Any:
    """A small label for each row of packed bits (rows, bytes): equal rows, and only those, share one."""
    if bits.shape[1] <= 2:
        return bits.view(f"u{bits.shape[1]}")[:, 0].astype(np.intp)
    return np.unique(bits.view(f"V{bits.shape[1]}")[:, 0], return_inverse=True)[1]


def merge(labels: Any, weights: Any, signs: Any, counts: Any) -> tuple[Any, Any, Any]:
    """Weights, signs and counts with one row per label. The mean weight keeps the pattern, and Phi(W1)."""
    mass = counts.astype(float)
    masses = np.bincount(labels, mass)
    used = masses > 0
    totals = np.zeros(len(used), counts.dtype)
    np.add.at(totals, labels, counts)
    means = np.stack([np.bincount(labels, mass * column)[used] / masses[used] for column in (signs, *weights.T)], 1)
    return means[:, 1:], np.sign(means[:, 0]), totals[used]
