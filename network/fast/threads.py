"""Spreads blocks of rows over the cores."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, reduce
from typing import TypeVar

import numpy as np
import threadpoolctl

from lemmacheck.network.fast.apple_blas import Accelerate
from lemmacheck.network.fast.blocks import ENTRIES, FEW_BLOCKS

threadpoolctl.register(Accelerate)

BLOCKS_PER_PAIR = 32  # blocks are dealt into groups, a pair of groups for so many: handing one over takes time
MOST_GROUPS = 16  # and so the most threads that a pass can use
LARGEST_TEMPORARY = 32 * ENTRIES  # floats

Part = TypeVar("Part")  # what one block gives


@dataclass(frozen=True)
class Threads:
    """The calling thread, and `count - 1` more in a pool."""

    count: int
    pool: ThreadPoolExecutor

    def sum(self, work: Callable[[slice], Part], blocks: list[slice]) -> Part:
        """The order of the sum does not depend on the number of threads, so neither does any result."""
        return self._combined(operator.add, work, blocks)

    def each(self, work: Callable[[slice], None], blocks: list[slice]) -> None:
        self._combined(lambda first, second: None, work, blocks)

    def _combined(
        self, combine: Callable[[Part, Part], Part], work: Callable[[slice], Part], blocks: list[slice]
    ) -> Part:
        if len(blocks) <= FEW_BLOCKS:
            return reduce(combine, map(work, blocks))
        groups = min(2 * max(len(blocks) // BLOCKS_PER_PAIR, 1), MOST_GROUPS)

        def group(k: int) -> Part:
            return reduce(combine, map(work, blocks[k::groups]))

        theirs = {k: self.pool.submit(group, k) for k in range(groups) if k % self.count}
        mine = {k: group(k) for k in range(0, groups, self.count)}
        return reduce(combine, (mine[k] if k in mine else theirs[k].result() for k in range(groups)))


@contextmanager
def in_place_of_blas() -> Iterator[Threads]:
    """Hold BLAS to one thread, and give one of our own for each that it was allowed.

    A BLAS that threadpoolctl cannot hold keeps the cores to itself.
    """
    allowed = min((library.num_threads for library in _blas().lib_controllers), default=1)
    count = max(allowed // int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")), 1)
    # Freeing this stops glibc from handing each block's temporaries back to the system, which doubles the time.
    np.empty(LARGEST_TEMPORARY)
    with _blas().limit(limits=1), ThreadPoolExecutor(max(count - 1, 1), initializer=_hold_blas) as pool:
        yield Threads(count, pool)


@cache
def _blas() -> threadpoolctl.ThreadpoolController:
    return threadpoolctl.ThreadpoolController().select(user_api="blas")


def _hold_blas() -> None:
    """Accelerate, and some other libraries, keep a limit for each thread."""
    for library in _blas().lib_controllers:
        if library.num_threads != 1:
            library.set_num_threads(1)
