"""Cache-sized blocks of rows, so that no array of m by n floats is ever held."""

from __future__ import annotations

import math

from lemmacheck.network.arrays import Inputs

ENTRIES = 2**16  # floats in a block: 512 kB, which stays in a core's second-level cache
FEW_BLOCKS = 3  # so many stay on one thread: waking another takes about as long as a block
LEAST_ROWS = 128  # a matrix product on fewer is slow, even if they fit the cache better
MOST_ENTRIES = 16 * ENTRIES  # that a block may grow to for the sake of its products

# For products with the inputs.
SMALL_PRODUCT = 10**6  # OpenBLAS is a third faster up to this many multiplications
SMALL_PRODUCT_ROWS = 48  # with fewer rows in such a product, one large product does better
LARGE_PRODUCT_ROWS = 512
GATES_COST = 15  # the entrywise work on a pre-activation takes as long as this many multiplications
WORTH_THREADS = 8e6  # multiplications in a pass, below which a second thread gains nothing


def blocks(rows: int, columns: int, least: int = LEAST_ROWS) -> list[slice]:
    """Equal slices of about ENTRIES floats, or of `least` rows where that is more and still within MOST_ENTRIES."""
    return _slices(rows, max(ENTRIES // columns, min(least, MOST_ENTRIES // columns)))


def product_blocks(rows: int, inputs: Inputs) -> list[slice]:
    """`blocks` for products with these inputs. There are more than FEW_BLOCKS only where threads pay."""
    n, dim = inputs.shape
    size = min(SMALL_PRODUCT // (n * dim), MOST_ENTRIES // 4 // n)
    if size < SMALL_PRODUCT_ROWS:
        size = min(LARGE_PRODUCT_ROWS, MOST_ENTRIES // 2 // n)
    if rows * n * (dim + GATES_COST) < WORTH_THREADS:
        return _slices(rows, max(min(size, ENTRIES // n), math.ceil(rows / FEW_BLOCKS)))
    return _slices(rows, min(size, math.ceil(rows / (FEW_BLOCKS + 1))))


def _slices(rows: int, size: int) -> list[slice]:
    count = max(math.ceil(rows / max(size, 1)), 1)
    if FEW_BLOCKS < count < rows:
        count += count % 2  # so that two threads finish together
    return [slice(rows * k // count, rows * (k + 1) // count) for k in range(count)]
