"""Recognises a float as a number that no decimal spells, such as 2/3, sqrt(2) or log(3)."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.balls import ball
from lemmacheck.verification.harness.balls.ball import Ball
from lemmacheck.verification.harness.claims.coordinates import Slot

ROUNDING = 1e-14  # how far a float that was computed as such a number may be from it, as a share
_TYPED_DIGITS = 12  # a number with no more digits is what it says
_SHORT_DIGITS = 3
_RANGE = (1e-9, 1e9)
_BY_ACCIDENT = 1e-3  # about the share of all floats that one kind of form may claim
_MOST_HEIGHT = 1e8  # the numerator times the denominator
_LARGEST_EXPONENT = 20


class Kind(NamedTuple):
    """The numbers that a function makes of a fraction."""

    text: str
    undo: Callable[[float], float]
    in_floats: Callable[[float], float]
    in_balls: Callable[[Ball], Ball]


_KINDS = (
    Kind("{}", lambda x: x, lambda q: q, lambda q: q),
    Kind("sqrt({})", lambda x: x * x, math.sqrt, Ball.sqrt),
    Kind("log({})", lambda x: math.exp(min(x, _LARGEST_EXPONENT)), math.log, Ball.log),
    Kind("exp({})", math.log, math.exp, Ball.exp),
    Kind("pi*{}", lambda x: x / math.pi, lambda q: q * math.pi, lambda q: q * ball.pi()),
)


class Recognised(NamedTuple):
    sign: int
    kind: Kind
    fraction: Fraction

    def __float__(self) -> float:
        return self.sign * self.kind.in_floats(float(self.fraction))

    def __str__(self) -> str:
        return "-" * (self.sign < 0) + self.kind.text.format(self.fraction)

    def in_balls(self) -> Ball:
        return self.sign * self.kind.in_balls(Ball(self.fraction))


def recognised(value: object, tolerance: float = ROUNDING) -> Recognised | None:
    """The simplest such number within the tolerance, if one is too simple to be there by accident."""
    if not isinstance(value, float) or not _RANGE[0] < abs(value) < _RANGE[1]:
        return None
    if float(f"{value:.{_TYPED_DIGITS}g}") == value:
        return None
    found, most = [], min(_BY_ACCIDENT / tolerance, _MOST_HEIGHT)
    for kind in _KINDS:
        inner = kind.undo(abs(value))
        fraction = Fraction(inner).limit_denominator(max(int(math.sqrt(most / max(abs(inner), 1 / most))), 1))
        candidate = Recognised(1 if value > 0 else -1, kind, fraction)
        if fraction and _height(candidate) <= most and abs(float(candidate) / value - 1) <= tolerance:
            found.append(candidate)
    return min(found, key=_height, default=None)


def _height(number: Recognised) -> int:
    return abs(number.fraction.numerator) * number.fraction.denominator


def readings(values: Values) -> dict[Slot, Recognised]:
    """The entries of an instance that are recognised."""
    entries = {Slot(name, index): value for name in values for index, value in enumerate(values[name].ravel().tolist())}
    return {slot: number for slot, value in entries.items() if (number := recognised(value))}


def with_recognised(values: Values, tolerance: float) -> Values:
    """Each number that is near a short decimal or a closed form is replaced by the float of that."""

    def nearest(value: float) -> float:
        short = float(f"{value:.{_SHORT_DIGITS}g}")
        return short if abs(short - value) <= tolerance * abs(value) else float(recognised(value, tolerance) or value)

    replace = np.vectorize(lambda value: nearest(float(value)), otypes=[float])
    return {name: replace(entries) if entries.dtype.kind == "f" else entries for name, entries in values.items()}
