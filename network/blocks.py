"""Cache-sized blocks of rows, so that no array of m by n floats is ever held."""

from __future__ import annotations

from typing import Any

ENTRIES = 2**16
ALONE = 3  # so many blocks stay on one thread: waking another takes about as long as a block


def blocks(rows: int, columns: int, least: int = 128) -> list[slice]:
    """Equal slices of about ENTRIES floats. Matrix products want `least` rows even where that is more."""
    return _slices(rows, max(ENTRIES // columns, min(least, 16 * ENTRIES // columns)))


def product_blocks(rows: int, inputs: Any) -> list[slice]:
    """`blocks` for products with inputs (n, d). There are more than ALONE only where threads pay."""
    n, dim = inputs.shape
    size = min(10**6 // (n * dim), 4 * ENTRIES // n)  # OpenBLAS is a third faster up to a million multiplications
    if size < 48:
        size = min(512, 8 * ENTRIES // n)
    if rows * n * (dim + 15) < 8e6:
        return _slices(rows, max(min(size, ENTRIES // n), -(-rows // ALONE)))
    return _slices(rows, min(size, -(-rows // (ALONE + 1))))


def _slices(rows: int, size: int) -> list[slice]:
    count = max(-(-rows // max(size, 1)), 1)
    count += count % 2 if ALONE < count < rows else 0  # so that two threads finish together
    return [slice(rows * k // count, rows * (k + 1) // count) for k in range(count)]
