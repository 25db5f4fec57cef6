"""Names for the arrays that the engine passes around.

A type checker sees an array's entries but not its shape, so the shaped names below are all `Floats` to it. They tell
the reader the last axes: n inputs in dimension d, and the network's rows. Leading axes `...` hold a batch.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Bits: TypeAlias = NDArray[np.uint8]  # eight booleans to a byte, along the last axis
Counts: TypeAlias = NDArray[np.int64 | np.object_]  # Python integers where a sum could overflow int64

Inputs: TypeAlias = Floats  # (..., n, d)
Weights: TypeAlias = Floats  # (..., rows, d)
PerInput: TypeAlias = Floats  # (..., n)
PerRow: TypeAlias = Floats  # (..., rows)
PerRowAndInput: TypeAlias = Floats  # (..., rows, n)
PerStep: TypeAlias = Floats  # (T + 1,), for t = 1..T+1

Number: TypeAlias = float | Floats  # one number, or one for each member of a batch
Selection: TypeAlias = slice | Ints  # some of the rows
Seed: TypeAlias = int | Sequence[int] | np.random.Generator
Curve: TypeAlias = Callable[[Floats], Floats]  # a function of one variable, applied to each entry
