"""Rounds a rational to a number of significant digits."""

from __future__ import annotations

from decimal import Context, Decimal
from fractions import Fraction

DIGITS = (1, 2, 4, 8, 16, 32, 64)


def rounded(value: Fraction | int, digits: int, way: str = "ROUND_HALF_EVEN") -> Fraction:
    """`way` is one of the decimal module's rounding modes."""
    return Fraction(Context(prec=digits, rounding=way).divide(Decimal(value.numerator), Decimal(value.denominator)))
