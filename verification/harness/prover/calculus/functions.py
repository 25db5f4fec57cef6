"""Elementary functions in a normal form: sums of rational multiples of products of powers of atoms.

Each variable ranges over all positive numbers, or over all reals. A Function is analytic on the whole product of those
ranges, which is connected. That holds because whoever calls `log`, `power` or `arcsin` has proved what they require.
The form is not unique, so a function may be 0 without being seen to be.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import comb, floor
from typing import Literal

from flint import fmpq

# Past these sizes the work is given up, or a power of a sum is left as it is.
MAX_TERMS = 400
MAX_PRODUCTS = 4000
MAX_EXPANDED_POWER = 16
MAX_EXPANDED_TERMS = 200
MAX_BITS = 20_000

Kind = Literal["positive", "real", "pi", "base", "exp", "log", "erf", "arcsin"]
Power = int | Fraction  # an int wherever it is whole, which is much quicker
Monomial = tuple[tuple["Atom", Power], ...]  # sorted by atom


class GaveUp(Exception):
    """This way leads nowhere. It says nothing about the statement."""


class Atom(str):
    """A variable, pi, or a function of `inner`. A base is `inner` itself: a positive sum, kept whole under a power.

    Only a positive atom has powers other than 1, 2, 3, ... An atom is its text, by which it is hashed and sorted.
    """

    kind: Kind
    inner: Function

    def __new__(cls, text: str, kind: Kind, inner: Function) -> Atom:
        atom = super().__new__(cls, text)
        atom.kind, atom.inner = kind, inner
        return atom

    @property
    def is_variable(self) -> bool:
        return self.kind in ("positive", "real")

    @property
    def is_positive(self) -> bool:
        return self.kind in ("positive", "pi", "base", "exp")

    @property
    def as_positive(self) -> Atom:
        """The positive variable that takes this variable's place when its range is changed."""
        return Atom(self.lower(), "positive", ZERO)

    @cached_property
    def variables(self) -> frozenset[Atom]:
        return frozenset({self}) if self.is_variable else self.inner.variables

    @cached_property
    def function(self) -> Function:
        return term(1, {self: 1})


@dataclass(frozen=True, eq=False, repr=False)
class Function:
    terms: Mapping[Monomial, fmpq]  # no coefficient is 0

    @cached_property
    def key(self) -> str:
        """Its text, which has all of it."""

        def written(monomial: Monomial) -> str:
            return "".join(f"*{atom}^{power}" for atom, power in monomial)

        return " + ".join(f"{self.terms[monomial]}{written(monomial)}" for monomial in sorted(self.terms))

    @cached_property
    def atoms(self) -> list[Atom]:
        """Those of its own terms, not those inside other atoms."""
        return sorted({atom for monomial in self.terms for atom, _ in monomial})

    @cached_property
    def variables(self) -> frozenset[Atom]:
        return frozenset(variable for atom in self.atoms for variable in atom.variables)

    @cached_property
    def size(self) -> int:
        """The number of its terms, with those inside its atoms."""
        return len(self.terms) + sum(atom.inner.size for atom in self.atoms)

    @property
    def rational(self) -> fmpq | None:
        return None if self.atoms else self.terms.get((), fmpq(0))

    def __repr__(self) -> str:
        return self.key or "0"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Function) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __add__(self, other: Function) -> Function:
        return total((self, other))

    def __neg__(self) -> Function:
        return self.scaled(-1)

    def __sub__(self, other: Function) -> Function:
        return self + -other

    def __mul__(self, other: Function) -> Function:
        if len(self.terms) * len(other.terms) > MAX_PRODUCTS:
            raise GaveUp
        return total(
            term(left * right, merged(first, second))
            for first, left in self.terms.items()
            for second, right in other.terms.items()
        )

    def __pow__(self, exponent: int) -> Function:
        """Multiplied out, for an exponent of 0 or more."""
        if not self.expandable(exponent):
            raise GaveUp
        if exponent <= 1:
            return self if exponent else ONE
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def expandable(self, exponent: int) -> bool:
        if len(self.terms) <= 1:
            return all(exponent * coefficient.height_bits() <= MAX_BITS for coefficient in self.terms.values())
        small = exponent <= MAX_EXPANDED_POWER and comb(exponent + len(self.terms) - 1, exponent) <= MAX_EXPANDED_TERMS
        return small or exponent <= 1

    def scaled(self, factor: fmpq | Power) -> Function:
        number = _number(factor)
        return Function({monomial: number * coefficient for monomial, coefficient in self.terms.items() if number})

    def grouped(self, atoms: Iterable[Atom]) -> dict[Monomial, Function]:
        """As a polynomial in some atoms: the coefficient of each product of them."""
        chosen = set(atoms)
        groups: dict[Monomial, dict[Monomial, fmpq]] = {}
        for monomial, coefficient in self.terms.items():
            inside = tuple(pair for pair in monomial if pair[0] in chosen)
            outside = tuple(pair for pair in monomial if pair[0] not in chosen)
            groups.setdefault(inside, {})[outside] = coefficient
        return {inside: Function(groups[inside]) for inside in sorted(groups)}

    def atoms_with(self, variable: Atom) -> list[Atom]:
        return [atom for atom in self.atoms if variable in atom.variables]


def _number(value: fmpq | Power) -> fmpq:
    return value if isinstance(value, fmpq) else fmpq(value.numerator, value.denominator)


def constant(value: fmpq | Power) -> Function:
    return Function({(): _number(value)} if value else {})


ZERO, ONE = constant(0), constant(1)
PI = Atom("pi", "pi", ZERO)


def real_variable(index: int) -> Atom:
    return Atom(f"X{index}", "real", ZERO)


def atom_of(kind: Kind, inner: Function) -> Atom:
    return Atom(f"{kind}({inner.key})", kind, inner)


def merged(*monomials: Iterable[tuple[Atom, Power]]) -> dict[Atom, Power]:
    """The powers of a product."""
    powers: dict[Atom, Power] = {}
    for monomial in monomials:
        for atom, power in monomial:
            powers[atom] = powers.get(atom, 0) + power
    return powers


def total(functions: Iterable[Function]) -> Function:
    terms: dict[Monomial, fmpq] = {}
    for function in functions:
        for monomial, coefficient in function.terms.items():
            terms[monomial] = terms[monomial] + coefficient if monomial in terms else coefficient
        if len(terms) > MAX_TERMS:
            raise GaveUp
    return Function({monomial: coefficient for monomial, coefficient in terms.items() if coefficient})


def term(coefficient: fmpq | Power, powers: Mapping[Atom, Power]) -> Function:
    """One product. The whole part of a base's power is multiplied out, if it is positive or the base is rational."""
    number, kept, expanded = _number(coefficient), [], []
    for atom, power in powers.items():
        if atom.kind == "base" and atom.inner.expandable(abs(whole := floor(power))):
            if (rational := atom.inner.rational) is not None:
                number, power = number * rational**whole, power - whole
            elif whole > 0:
                expanded.append(atom.inner**whole)
                power -= whole
        if power:
            kept.append((atom, power.numerator if power.denominator == 1 else power))
    kept.sort()
    product = Function({tuple(kept): number} if number else {})
    for factor in expanded:
        product *= factor
    return product
