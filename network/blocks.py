"""Cache-sized blocks of rows, so that no array of m by n floats is ever held."""

from __future__ import annotations

ENTRIES = 2**16


def blocks(rows: int, columns: int) -> list[slice]:
    size = max(ENTRIES // columns, 256)
    return [slice(first, min(first + size, rows)) for first in range(0, rows, size)]
