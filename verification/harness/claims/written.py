"""Numbers of an instance as a page prints them."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.verification.harness.balls.ball import Ball
from lemmacheck.verification.harness.result import Value

_DIGITS, _COUNT_DIGITS = 7, 15
MOST_NUMBERS = 40  # nobody checks a larger array by hand


def decimal(number: Ball) -> str:
    """A count keeps all its digits."""
    short = number.digits(_DIGITS)
    is_a_count = float(number).is_integer() and abs(float(number)) < 10**_COUNT_DIGITS
    return number.digits(_COUNT_DIGITS) if is_a_count and float(short) != float(number) else short


def written_out(latex: str, entries: ArrayLike, indices: str = "", meaning: str = "") -> Value:
    """A number, a vector or a matrix, with a letter in `indices` for each axis. A larger array gets no numbers."""
    array = np.asarray(entries)
    if array.ndim > 2 or array.size > MOST_NUMBERS:
        return Value(latex, [], indices, meaning=meaning)
    rows = [[decimal(Ball(entry)) for entry in row] for row in np.atleast_2d(array)]
    return Value(latex, rows, indices, meaning=meaning)
