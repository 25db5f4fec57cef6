"""Writes a Function as a product, by clearing its denominators and factoring it as a polynomial in its atoms."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm, prod

from flint import fmpq, fmpq_mpoly_ctx

from lemmacheck.verification.harness.prover.calculus.functions import (
    ONE,
    Atom,
    Function,
    Power,
    atom_of,
    merged,
    term,
    total,
)

MAX_DEGREE = 48  # in one atom; FLINT would factor a higher one slowly, and to no use
REMEMBERED = 4096  # results of a pure function; one proof needs fewer


@dataclass(frozen=True)
class Product:
    """unit * (powers of positive atoms) * (powers of other functions)."""

    unit: fmpq
    positive: Mapping[Atom, Power]
    factors: tuple[tuple[Function, int], ...]

    def expanded(self) -> Function:
        return prod((factor**power for factor, power in self.factors), start=term(self.unit, self.positive))


@lru_cache(maxsize=REMEMBERED)
def cleared(function: Function) -> tuple[Mapping[Atom, Power], Function]:
    """Powers of positive atoms, and a function with no negative power that they multiply to give this one."""
    common: dict[Atom, Power] = {}
    while lowest := _lowest_powers(function):
        common = merged(common.items(), lowest.items())
        inverse = [(atom, -power) for atom, power in lowest.items()]
        groups = function.grouped(lowest)
        function = total(term(1, merged(monomial, inverse)) * rest for monomial, rest in groups.items())
    return common, function


def is_zero(function: Function) -> bool:
    """Whether it is seen to be 0 everywhere."""
    return not cleared(function)[1].terms


@lru_cache(maxsize=REMEMBERED)
def factored(function: Function) -> Product:
    common, rest = cleared(function)
    unit, found = _factor(rest)
    positive, factors = dict(common), []
    for factor, power in found:
        # A factor that is also a base is known to be positive, and may cancel.
        signs = [sign for sign in (1, -1) if atom_of("base", factor.scaled(sign)) in positive]
        if signs:
            positive[atom_of("base", factor.scaled(signs[0]))] += power
            unit *= signs[0] ** power
        else:
            factors.append((factor, power))
    return Product(unit, positive, tuple(sorted(factors, key=lambda pair: (len(pair[0].terms), pair[0].key))))


def _lowest_powers(function: Function) -> dict[Atom, Power]:
    rows = [dict(monomial) for monomial in function.terms]
    lowest = {atom: min(row.get(atom, 0) for row in rows) for atom in function.atoms if atom.is_positive}
    return {atom: power for atom, power in lowest.items() if power}


def _factor(function: Function) -> tuple[fmpq, list[tuple[Function, int]]]:
    if (rational := function.rational) is not None:
        return rational, []
    atoms, rows = function.atoms, [dict(monomial) for monomial in function.terms]
    steps = [_step(atom, [row.get(atom, 0) for row in rows]) for atom in atoms]
    degrees = [tuple(int(row.get(atom, 0) / step) for atom, step in zip(atoms, steps, strict=True)) for row in rows]
    if max(map(max, degrees)) > MAX_DEGREE:
        leading = function.terms[max(function.terms)]
        return leading, [(function.scaled(1 / leading), 1)]
    ring = fmpq_mpoly_ctx.get(("a", len(atoms)))
    unit, factors = ring.from_dict(dict(zip(degrees, function.terms.values(), strict=True))).factor()

    def monomial(row: tuple[int, ...]) -> dict[Atom, Power]:
        return {atom: int(degree) * step for atom, degree, step in zip(atoms, row, steps, strict=True) if degree}

    functions = (total(term(number, monomial(row)) for row, number in factor.terms()) for factor, _ in factors)
    return unit, [(each, int(power)) for each, (_, power) in zip(functions, factors, strict=True) if each != ONE]


def _step(atom: Atom, powers: list[Power]) -> Fraction:
    """The power of an atom that serves as a variable of the polynomial. All its powers are whole multiples of it."""
    denominator = lcm(*(power.denominator for power in powers))
    step = Fraction(1, denominator)
    if atom.is_positive and max(powers) / step > MAX_DEGREE:
        return step * gcd(*(int(power * denominator) for power in powers))
    return step
