"""The kinds of array that the harness passes around. Each has one leading axis, the batch of instances."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[Any]  # floats while searching, and balls while confirming
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Rows: TypeAlias = Indices | slice  # some instances of a batch
Values: TypeAlias = Mapping[str, Numbers]  # instances, as parameter -> array (batch, ...)


def unit(vectors: Numbers) -> Numbers:
    """Along the last axis. Zero vectors stay zero."""
    size = np.sqrt((vectors * vectors).sum(-1, keepdims=True))
    return vectors / np.where(size > 0, size, 1)


def spectrum(decompose: Callable[[Numbers], Numbers], matrices: Numbers) -> Numbers:
    """Eigenvalues or singular values. They are NaN for a matrix that is not finite, on which LAPACK would raise."""
    if matrices.dtype == object:
        return decompose(matrices)
    finite = np.expand_dims(np.isfinite(matrices).all((-1, -2)), -1)
    return np.where(finite, decompose(np.where(finite[..., None], matrices, 0)), np.nan)
