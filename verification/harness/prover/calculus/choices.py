"""Suggests how to apply each rule. A poor suggestion can lose a proof, but cannot make a wrong one."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from typing import TypeVar

import numpy as np
from flint import fmpq

from lemmacheck.verification.harness.prover.calculus.factors import REMEMBERED, cleared, factored
from lemmacheck.verification.harness.prover.calculus.functions import (
    ONE,
    ZERO,
    Atom,
    Function,
    Monomial,
    constant,
    term,
)
from lemmacheck.verification.harness.prover.calculus.guesses import POINTS, Samples
from lemmacheck.verification.harness.prover.rationals import flint_rational, rounded

# Tuned on tests/prover/statements.toml.
MAX_DIVISORS = 7
MAX_SIDES = 3
MAX_INTERVALS = 2
GRID = np.geomspace(1e-6, 1e6, POINTS)  # where extrema are sought
WIDENING = 1.5  # of the interval around them

Place = tuple[Atom, Function]  # where a variable has this value
Item = TypeVar("Item", bound=Hashable)


def distinct(items: Iterable[Item]) -> Iterator[Item]:
    seen = set()
    for item in items:
        if item not in seen:
            seen.add(item)
            yield item


def _transcendental(function: Function) -> list[Atom]:
    return [atom for atom in function.atoms if atom.variables and not atom.is_variable]


def _nested(function: Function) -> set[Atom]:
    return {inner for atom in _transcendental(function) for inner in (atom, *_nested(atom.inner))}


@lru_cache(maxsize=REMEMBERED)
def complexity(function: Function) -> tuple[int, int, int]:
    """Of its worst factor: the variables, then logarithms, nested atoms and products of atoms, then the terms."""

    def of_factor(factor: Function) -> tuple[int, int, int]:
        outer = _transcendental(factor)
        hard = {atom for atom in outer if not atom.is_positive}.union(*(_nested(atom.inner) for atom in outer))
        products = len(factor.grouped(outer))
        return len(factor.variables), len(hard) + products, len(factor.terms)

    return max((of_factor(factor) for factor, _ in factored(function).factors), default=(0, 0, 0))


def powers(function: Function) -> dict[Monomial, Function]:
    """The coefficient of each product of exponentials and roots."""
    return function.grouped(atom for atom in _transcendental(function) if atom.is_positive)


def sides(function: Function, samples: Samples) -> list[tuple[Function, Function]]:
    """Pairs that seem positive and differ by the function. One has all the terms with some product of powers."""
    groups, found = powers(function), []
    for monomial, coefficient in groups.items() if len(groups) > 1 else ():
        part = term(1, dict(monomial)) * coefficient
        way = samples.sign(part)
        if way and samples.sign(function - part) == -way:
            found.append((part, part - function) if way > 0 else (function - part, -part))
    return list(distinct(found))[:MAX_SIDES]


def scale_of_logarithms(function: Function) -> Function | None:
    """Their common coefficient, if the function is a sum of logarithms with rational weights and a remainder."""
    groups = function.grouped(atom for atom in _transcendental(function) if atom.kind == "log")
    coefficients = [coefficient for monomial, coefficient in groups.items() if monomial]
    linear = all(sum(power for _, power in monomial) <= 1 for monomial in groups)
    shapes = {each.scaled(1 / each.terms[max(each.terms)]) for each in coefficients}
    return min(coefficients, key=lambda each: abs(each.terms[max(each.terms)])) if linear and len(shapes) == 1 else None


@lru_cache(maxsize=REMEMBERED)
def divisors(function: Function, variable: Atom) -> Sequence[Function]:
    """Dividing by the coefficient of a logarithm, or by a whole exponential term, lets the derivative lose it."""
    atoms = function.atoms_with(variable)
    found = [ONE]
    for atom in sorted(function.atoms, key=lambda atom: atom not in atoms):
        if not atom.is_positive or atom == variable:
            groups = function.grouped([atom])
            found.append(groups[max(groups)])
    for monomial, coefficient in function.grouped(atom for atom in atoms if atom != variable).items():
        found.append(coefficient * term(1, {atom: power for atom, power in monomial if atom.is_positive}))
    return list(distinct(_varying_part(each, variable) for each in found))[:MAX_DIVISORS]


def _varying_part(function: Function, variable: Atom) -> Function:
    product = factored(function)
    result = term(1, {atom: power for atom, power in product.positive.items() if variable in atom.variables})
    for factor, power in product.factors:
        if variable in factor.variables:
            result *= factor**power
    return result


def zeros(function: Function, hints: Sequence[Place], samples: Samples) -> Iterator[Place]:
    """Those of the hints, and of some simple places, at which the function seems to be 0."""
    for variable, value in chain(hints, _simple_places(sorted(function.variables))):
        if {variable, *value.variables} <= function.variables:
            there = Samples({variable: samples.values(value)})
            if not there.shares(function).any():
                yield variable, value


def _simple_places(variables: Sequence[Atom]) -> Iterator[Place]:
    """At simple numbers, and where two variables are equal, reciprocal or opposite."""
    for variable in variables:
        others = [other for other in variables if other != variable]
        values = [constant(1), constant(2), constant(Fraction(1, 2))]
        values += [term(1, {other: way}) for other in others if other.is_positive for way in (1, -1)]
        if not variable.is_positive:
            values += [ZERO, -ONE, *(other.function.scaled(way) for other in others for way in (1, -1))]
        yield from ((variable, value) for value in values)


def intervals(slopes: Sequence[Function], variable: Atom) -> list[tuple[fmpq, fmpq]]:
    """For a positive variable: intervals that seem to hold all the changes of sign of one of the slopes."""
    grid, found = Samples({variable: GRID}), []
    for slope in slopes if variable.is_positive else ():
        shares = grid.shares(cleared(slope)[1])
        places, signs = GRID[shares != 0], np.sign(shares[shares != 0])
        changes = np.flatnonzero(signs[1:] != signs[:-1])
        if len(changes):
            low = rounded(Fraction(places[changes[0]] / WIDENING), 1, "ROUND_FLOOR")
            high = rounded(Fraction(places[changes[-1] + 1] * WIDENING), 1, "ROUND_CEILING")
            found.append((flint_rational(low), flint_rational(high)))
    return list(distinct(found))[:MAX_INTERVALS]
