"""Spreads blocks of rows over the cores."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from lemmacheck.network.blocks import ALONE, ENTRIES

Total = Callable[[Callable[[slice], Any], list[slice]], Any]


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
