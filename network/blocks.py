"""Cache-sized blocks of rows, spread over the cores, so that no array of m by n floats is ever held."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

ENTRIES = 2**16
ALONE = 3  # so many blocks stay on one thread: waking another takes about as long as a block

Total = Callable[[Callable[[slice], Any], list[slice]], Any]


def blocks(rows: int, columns: int, least: int = 128) -> list[slice]:
    """Equal slices of about ENTRIES floats. Matrix products want `least` rows even where that is more."""
    return _slices(rows, max(ENTRIES // columns, min(least, 16 * ENTRIES // columns)))


def product_blocks(rows: int, inputs: Any) -> list[slice]:
    """`blocks` for products with inputs (n, d). There are more than ALONE only where threads pay."""
    n, dim = inputs.shape
    size = min(10**6 // (n * dim), 4 * ENTRIES // n)  # OpenBLAS is a third faster up to a million multiplications
    if size < 48:
        size = min(512, 8 * ENTRIES // n)
    if rows * n * (dim + 15) < 5e6:
        return _slices(rows, max(min(size, ENTRIES // n), -(-rows // ALONE)))
    return _slices(rows, min(size, -(-rows // (ALONE + 1))))


def _slices(rows: int, size: int) -> list[slice]:
    count = max(-(-rows // max(size, 1)), 1)
    count += count % 2 if ALONE < count < rows else 0  # so that two threads finish together
    return [slice(rows * k // count, rows * (k + 1) // count) for k in range(count)]


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def cores() -> Iterator[Total]:
    """Give `total(work, blocks)`, the sum of work(block), with one thread in place of each that BLAS may use.

    The order of the sum does not depend on the number of threads, so neither does any result.
    """
    allowed = min((library["num_threads"] for library in _blas().info()), default=os.cpu_count() or 1)
    threads = max(allowed // int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")), 1)

    def total(work: Callable[[slice], Any], parts: list[slice]) -> Any:
        if len(parts) == 1:
            return work(parts[0])
        if len(parts) <= ALONE:
            return sum(map(work, parts))
        count = min(2 * max(len(parts) // 32, 1), 16)
        groups = [map(work, parts[k::count]) for k in range(count)]
        theirs = {k: pool.submit(sum, groups[k]) for k in range(count) if k % threads}
        mine = {k: sum(groups[k]) for k in range(0, count, threads)}
        return sum(mine[k] if k in mine else theirs[k].result() for k in range(count))

    # Freeing this stops glibc from handing each block's temporaries back to the system, which doubles the time.
    np.empty(32 * ENTRIES)
    with _blas().limit(limits=1), ThreadPoolExecutor(max(threads - 1, 1)) as pool:
        yield total
