"""The kinds of array that the harness passes around. Each has one leading axis, the batch of instances."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[Any]  # floats while searching, and balls while confirming
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Rows: TypeAlias = Indices | slice  # some instances of a batch
Values: TypeAlias = Mapping[str, Numbers]  # instances, as parameter -> array (batch, ...)
