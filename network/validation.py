"""Checks on what a caller passes in. Each error names the value and the remedy."""

from __future__ import annotations

import math
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.network.arrays import Counts, Floats, Inputs

ROUND_OFF = 1e-9  # allowed in a norm or a sum that should be 1: above float64's errors, and below float32's
SAFE_IN_INT64 = 2**62  # half its range, since the sum is compared in floats


def whole(name: str, value: float, least: int = 1) -> int:
    """A Python integer. A float such as 1e30 is accepted when it has no fractional part."""
    exact = isinstance(value, Integral) or (isinstance(value, Real) and math.isfinite(value) and value % 1 == 0)
    if not exact or isinstance(value, bool) or int(value) < least:
        raise ValueError(f"{name} is {value}; pass a whole number >= {least}.")
    return int(value)


def even_width(width: float) -> int:
    if (width := whole("width", width, 2)) % 2:
        raise ValueError(f"width is {width}; symmetric initialisation pairs neurons, so pass an even one: {width + 1}.")
    return width


def positive(name: str, value: float) -> float:
    if not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise ValueError(f"{name} is {value}; pass a positive, finite number.")
    return float(value)


def finite(name: str, values: ArrayLike | None, shape: tuple[int | str, ...]) -> Floats:
    """A nonempty float64 array. A string in `shape` stands for any length."""
    wanted = f"({', '.join(map(str, shape))})"
    try:
        array = np.asarray(values).astype(float, casting="same_kind", copy=False)
    except (TypeError, ValueError):
        raise ValueError(f"{name} is not an array of real numbers; pass one of shape {wanted}.") from None
    fits = array.ndim == len(shape) and all(isinstance(k, str) or k == array.shape[i] for i, k in enumerate(shape))
    if not fits or not array.size:
        raise ValueError(f"{name} has shape {array.shape}; pass a nonempty array of shape {wanted}.")
    if not np.isfinite(array).all():
        at = np.argwhere(~np.isfinite(array))[0]
        raise ValueError(f"{name}{at.tolist()} is {array[tuple(at)]}; remove it or pass a finite number.")
    return array


def unit_rows(name: str, values: ArrayLike, dim: int | str = "d") -> Inputs:
    array = finite(name, values, ("n", dim))
    norms = np.linalg.norm(array, axis=1)
    worst = np.abs(norms - 1).argmax()
    if abs(norms[worst] - 1) > ROUND_OFF:
        raise ValueError(
            f"Row {worst} of {name} has norm {norms[worst]:.12g}, and Assumption 2 needs 1; "
            f"pass {name} / np.linalg.norm({name}, axis=1, keepdims=True), computed in float64."
        )
    return array


def plus_or_minus(name: str, values: ArrayLike, length: int) -> Floats:
    array = finite(name, values, (length,))
    if (wrong := np.flatnonzero((array != 1) & (array != -1))).size:
        raise ValueError(
            f"{name}[{wrong[0]}] is {array[wrong[0]]:g}; pass only +1 and -1 (for 0 and 1: np.where({name}, 1, -1))."
        )
    return array


def multiplicities(values: ArrayLike | None, length: int) -> Counts:
    """Counts as int64 while their sum is safe in it, and as Python integers beyond. None is all ones, in no memory."""
    if values is None:
        return np.broadcast_to(np.int64(1), (length,))
    counts = values if isinstance(values, np.ndarray) else np.array(values, dtype=object)
    if counts.shape != (length,):
        raise ValueError(f"counts has shape {counts.shape}; pass one count for each of the {length} rows.")
    if counts.dtype.kind != "i" or counts.min() < 1:
        counts = np.array([whole(f"counts[{j}]", count) for j, count in enumerate(counts.tolist())], dtype=object)
    return counts.astype(np.int64 if counts.sum(dtype=float) < SAFE_IN_INT64 else object, copy=False)
