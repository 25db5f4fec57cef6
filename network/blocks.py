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

Total = Callable[[Callable[[slice], Any], list[slice]], Any]


def blocks(rows: int, columns: int, least: int = 128) -> list[slice]:
    """Equal slices of about ENTRIES floats. Matrix products want `least` rows even where that is more."""
    size = max(ENTRIES // columns, min(least, 16 * ENTRIES // columns), 1)
    count = max(-(-rows // size), 1)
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
        count = min(2 * max(len(parts) // 16, 1), 16)
        groups = [parts[k::count] for k in range(count)]
        spread = pool.map if threads > 1 and len(parts) > 4 else map
        return sum(spread(lambda group: sum(map(work, group)), groups))

    # Freeing this stops glibc from handing each block's temporaries back to the system, which doubles the time.
    np.empty(32 * ENTRIES)
    with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
        yield total
