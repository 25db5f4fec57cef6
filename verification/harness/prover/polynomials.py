"""Quotients of polynomials, and clauses that constrain the signs of polynomials."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import TypeVar

from flint import fmpq, fmpq_mpoly

Terms = list[tuple[fmpq, list[tuple[int, int]]]]  # a coefficient, then each variable's index and power
Factors = tuple[int, list[tuple[fmpq_mpoly, int, Terms]]]
Signs = frozenset[int]
ANY: Signs = frozenset({-1, 0, 1})
SIGNS: Mapping[str, Signs] = {
    op: frozenset(signs)
    for op, signs in {"<": {-1}, "<=": {-1, 0}, "==": {0}, ">=": {0, 1}, ">": {1}, "!=": {-1, 1}}.items()
}
ARITHMETIC = ("+", "-", "*", "/", "neg")


def sign_of(number: fmpq) -> int:
    return int(number > 0) - int(number < 0)


@cache
def signs_of_product(left: Signs, right: Signs, power: int = 1) -> Signs:
    """Of left * right**power."""
    return frozenset(a * b**power for a in left for b in right)


@cache
def signs_of_sum(left: Signs, right: Signs) -> Signs:
    return ANY if -1 in signs_of_product(left, right) else frozenset(a or b for a in left for b in right)


def variables(polynomial: fmpq_mpoly) -> list[int]:
    return [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]


def terms(polynomial: fmpq_mpoly) -> Terms:
    used = variables(polynomial)
    return [(c, [(i, int(powers[i])) for i in used if powers[i]]) for powers, c in polynomial.terms()]


@dataclass(frozen=True)
class _Hashable:
    """A polynomial, which is told from others by its ring's variables and its text."""

    ring: tuple[str, ...]
    text: str
    polynomial: fmpq_mpoly = field(compare=False)


@lru_cache(maxsize=2048)  # the lines of a proof share their hypotheses, so six calls in seven are repeats
def _factors(key: _Hashable) -> Factors:
    """The sign of the constant factor, and each irreducible factor with its power and its terms."""
    unit, factors = key.polynomial.factor()
    return sign_of(unit), [(factor, int(power), terms(factor)) for factor, power in factors]


@dataclass(frozen=True)
class Literal:
    """The sign of `polynomial` is one of `signs`."""

    polynomial: fmpq_mpoly
    signs: Signs

    def __invert__(self) -> Literal:
        return Literal(self.polynomial, ANY - self.signs)

    @cached_property
    def factors(self) -> Factors:
        return _factors(_Hashable(self.polynomial.context().names(), str(self.polynomial), self.polynomial))

    @cached_property
    def slopes(self) -> list[tuple[int, Terms, Terms]]:
        """For each variable in which the polynomial is slope*variable - offset: its index, the slope and the offset."""
        linear = [index for index, degree in enumerate(self.polynomial.degrees()) if degree == 1]
        parts = terms(self.polynomial)
        return [
            (
                index,
                [(c, [power for power in powers if power[0] != index]) for c, powers in parts if (index, 1) in powers],
                [(-c, powers) for c, powers in parts if (index, 1) not in powers],
            )
            for index in linear
        ]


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
        return self.signed(SIGNS[op])

    def signed(self, signs: Signs) -> Literal:
        only_zero_matters = (1 in signs) == (-1 in signs)
        return Literal(self.top if only_zero_matters else self.top * self.bottom, signs)


Term = TypeVar("Term", Quotient, fmpq)  # a term as itself, or as its value in a model


def arithmetic(op: str, arguments: Sequence[Term]) -> Term:
    """Apply one of ARITHMETIC."""
    first, last = arguments[0], arguments[-1]
    match op:
        case "+":
            return first + last
        case "-":
            return first - last
        case "*":
            return first * last
        case "/":
            return first / last
        case "neg":
            return -first
    raise ValueError(f"The prover does not know the function {op}.")
