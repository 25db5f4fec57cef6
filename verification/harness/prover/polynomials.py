"""Quotients of polynomials, and clauses that constrain the signs of polynomials."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from flint import fmpq_mpoly

Signs = frozenset[int]
ANY: Signs = frozenset({-1, 0, 1})
SIGNS: Mapping[str, Signs] = {
    op: frozenset(signs)
    for op, signs in {"<": {-1}, "<=": {-1, 0}, "==": {0}, ">=": {0, 1}, ">": {1}, "!=": {-1, 1}}.items()
}
ARITHMETIC: Mapping[str, Callable[..., Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "neg": operator.neg,
}  # fmt: skip


@dataclass(frozen=True)
class Literal:
    """The sign of `polynomial` is one of `signs`."""

    polynomial: fmpq_mpoly
    signs: Signs

    def __invert__(self) -> Literal:
        return Literal(self.polynomial, ANY - self.signs)


Clause = tuple[Literal, ...]  # at least one of them holds


@dataclass(frozen=True)
class Quotient:
    """top/bottom in lowest terms. Whoever divides has also asserted that the divisor is not 0."""

    top: fmpq_mpoly
    bottom: fmpq_mpoly

    @staticmethod
    def reduced(top: fmpq_mpoly, bottom: fmpq_mpoly) -> Quotient:
        common = top.gcd(bottom) * bottom.leading_coefficient()  # the gcd is monic, so the new bottom is too
        return Quotient(top / common, bottom / common)

    def __add__(self, other: Quotient) -> Quotient:
        return Quotient.reduced(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> Quotient:
        return Quotient(-self.top, self.bottom)

    def __sub__(self, other: Quotient) -> Quotient:
        return self + -other

    def __mul__(self, other: Quotient) -> Quotient:
        return Quotient.reduced(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Quotient) -> Quotient:
        return Quotient.reduced(self.top * other.bottom, self.bottom * other.top)

    def __pow__(self, exponent: int) -> Quotient:
        top, bottom = (self.top, self.bottom) if exponent >= 0 else (self.bottom, self.top)
        return Quotient.reduced(top ** abs(exponent), bottom ** abs(exponent))

    @property
    def constant(self) -> bool:
        return self.top.is_constant() and self.bottom.is_constant()

    def sign(self, op: str) -> Literal:
        """`self op 0`."""
        return Literal(self.top if op in ("==", "!=") else self.top * self.bottom, SIGNS[op])
