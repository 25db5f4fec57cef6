"""Entries of an array of balls that have no value, as NaN is in floats.

`last(1/(t - 1))` has a value although `1/(t - 1)` has none at t = 1. So an entry that cannot be computed becomes a
hole, which raises its error only if it is used.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls.ball import Ball, Undecided, Undefined


class Hole(Ball):
    """Sums and products with a hole are holes. Anything else that looks at its value raises its error."""

    __slots__ = ("error",)

    def __init__(self, error: ArithmeticError) -> None:
        self.error = error

    def _raise(self) -> NoReturn:
        raise self.error.with_traceback(None)

    def _absorb(self, other: object) -> Hole:
        return self if isinstance(other, Ball | int | float) else NotImplemented

    value = exact = is_zero = property(_raise)
    __add__ = __radd__ = __mul__ = __rmul__ = _absorb


def leaving_holes(operation: Callable[..., Ball]) -> Callable[..., Ball]:
    """The operation, with a hole for its result where it has none."""

    def attempt(*arguments: object) -> Ball:
        try:
            return operation(*arguments)
        except (Undefined, Undecided) as error:
            return Hole(error)

    return attempt


def without_holes(values: Numbers) -> Numbers:
    """The values themselves, if each exists."""
    for entry in values.flat:
        if isinstance(entry, Hole):
            raise entry.error
    return values
