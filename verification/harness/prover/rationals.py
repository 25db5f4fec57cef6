"""Rationals: rounded to significant digits, and converted between Python's type and FLINT's."""

from __future__ import annotations

from decimal import Context, Decimal
from fractions import Fraction

from flint import fmpq

DIGITS = (1, 2, 4, 8, 16, 32)


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def flint_rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def rounded(value: Fraction | int, digits: int, way: str = "ROUND_HALF_EVEN") -> Fraction:
    """`way` is one of the decimal module's rounding modes."""
    return Fraction(Context(prec=digits, rounding=way).divide(Decimal(value.numerator), Decimal(value.denominator)))
