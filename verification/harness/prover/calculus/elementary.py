"""exp, log, powers, erf and arcsin of a Function, and its derivatives and substitutions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from math import prod
from typing import Literal

from flint import fmpq

from lemmacheck.verification.harness.prover.calculus.balls import sign_at_a_point
from lemmacheck.verification.harness.prover.calculus.factors import REMEMBERED, factored, is_zero
from lemmacheck.verification.harness.prover.calculus.functions import (
    ONE,
    PI,
    ZERO,
    Atom,
    Function,
    GaveUp,
    Monomial,
    Power,
    atom_of,
    constant,
    merged,
    term,
    total,
)
from lemmacheck.verification.harness.prover.rationals import fraction

HALF = Fraction(1, 2)
PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31)  # split off numbers, so that log(6) is log(2) + log(3)
MAX_CANCELLATIONS = 200

# The square of an argument, and its arcsin as a multiple of pi.
_EXACT_ARCSINES = {
    Fraction(1): HALF,
    Fraction(3, 4): Fraction(1, 3),
    HALF: Fraction(1, 4),
    Fraction(1, 4): Fraction(1, 6),
}


def power(function: Function, exponent: Power) -> Function:
    """Requires a function that is nowhere 0, and is positive unless the exponent is whole."""
    sign, powers = _as_product(function)
    assert sign > 0 or exponent.denominator == 1
    return term(sign ** (exponent.numerator % 2), {atom: each * exponent for atom, each in powers.items()})


def quotient(top: Function, bottom: Function) -> Function:
    """In lowest terms. Requires a `bottom` that is nowhere 0."""
    return factored(top * power(bottom, -1)).expanded()


def log(function: Function) -> Function:
    """Requires a positive function."""
    sign, powers = _as_product(function)
    assert sign > 0
    return total(_log_of_atom(atom).scaled(each) for atom, each in powers.items())


def exp(function: Function) -> Function:
    factors = (_exp_of_term(monomial, fraction(number)) for monomial, number in _cancelled(function).terms.items())
    return term(1, merged(*(factor.items() for factor in factors)))


def erf(function: Function) -> Function:
    return ZERO if is_zero(function) else _odd("erf", function)


def arcsin(function: Function) -> Function:
    """Requires a function strictly between -1 and 1, or one that is 1 or -1 everywhere."""
    for square, share in _EXACT_ARCSINES.items():
        if is_zero(function * function - constant(square)):
            return PI.function.scaled(sign_at_a_point(function) * share)
    return ZERO if is_zero(function) else _odd("arcsin", function)


@lru_cache(maxsize=REMEMBERED)
def derivative(function: Function, variable: Atom) -> Function:
    return total(
        term(number, merged(monomial, [(atom, -1)])).scaled(each) * _slope(atom, variable)
        for monomial, number in function.terms.items()
        for atom, each in monomial
        if variable in atom.variables
    )


@lru_cache(maxsize=REMEMBERED)
def substituted(function: Function, variable: Atom, value: Function) -> Function:
    """Requires a positive value for a positive variable."""

    @cache
    def image(atom: Atom, exponent: Power) -> Function:
        inner = value if atom == variable else substituted(atom.inner, variable, value)
        if atom.kind == "exp":
            return exp(inner.scaled(exponent))
        if atom.is_positive:
            return inner if exponent == 1 else power(inner, exponent)
        return (inner if atom.is_variable else OF_KIND[atom.kind](inner)) ** int(exponent)

    groups = function.grouped(function.atoms_with(variable))
    return total(prod((image(*pair) for pair in monomial), start=rest) for monomial, rest in groups.items())


OF_KIND = {"log": log, "erf": erf, "arcsin": arcsin}


@lru_cache(maxsize=REMEMBERED)
def _as_product(function: Function) -> tuple[int, Mapping[Atom, Power]]:
    """A function that is nowhere 0, as its sign and powers of positive atoms. No factor of it can change sign."""
    product = factored(function)
    if not product.unit:
        raise GaveUp
    sign = 1 if product.unit > 0 else -1
    powers = [*product.positive.items(), *_of_number(abs(product.unit))]
    for factor, each in product.factors:
        way = sign_at_a_point(factor)
        sign *= way**each
        powers.append((atom_of("base", factor.scaled(way)), each))
    return sign, {atom: each for atom, each in merged(powers).items() if each}


def _of_number(number: fmpq) -> Iterator[tuple[Atom, int]]:
    for whole, way in ((int(number.p), 1), (int(number.q), -1)):
        for prime in PRIMES:
            while whole % prime == 0:
                whole //= prime
                yield atom_of("base", constant(prime)), way
        if whole > 1:
            yield atom_of("base", constant(whole)), way


def _log_of_atom(atom: Atom) -> Function:
    if atom.kind == "exp":
        return atom.inner
    return atom_of("log", atom.inner if atom.kind == "base" else atom.function).function


def _exp_of_term(monomial: Monomial, number: Fraction) -> Mapping[Atom, Power]:
    match monomial:
        case ((Atom(kind="log", inner=inner), 1),):
            return {atom: each * number for atom, each in _as_product(inner)[1].items()}
    return {atom_of("exp", Function({monomial: fmpq(1)})): number}


def _cancelled(function: Function) -> Function:
    """The same function, with t/(1 + t) written as 1 - 1/(1 + t), so that equal exponents more often look equal."""
    for _ in range(MAX_CANCELLATIONS):
        zeros = (_multiple_of_zero(monomial, number) for monomial, number in function.terms.items())
        zero = next((each for each in zeros if each is not None), None)
        if zero is None:
            break
        function -= zero
    return function


def _multiple_of_zero(monomial: Monomial, number: fmpq) -> Function | None:
    """A multiple of P/P - 1 that has this term, if the term has 1/P and the leading monomial of P."""
    powers = dict(monomial)
    for atom, each in monomial:
        if atom.kind == "base" and each <= -1 and atom.inner.atoms:
            leading = max(atom.inner.terms, key=lambda part: (sum(degree for _, degree in part), part))
            if all(powers.get(part, 0) >= degree for part, degree in leading):
                rest = merged(monomial, ((part, -degree) for part, degree in leading))
                scale = number / atom.inner.terms[leading]
                return term(scale, rest) * atom.inner - term(scale, merged(rest.items(), [(atom, 1)]))
    return None


def _odd(kind: Literal["erf", "arcsin"], function: Function) -> Function:
    inner = factored(function).expanded()
    sign = 1 if inner.terms[max(inner.terms)] > 0 else -1
    return atom_of(kind, inner.scaled(sign)).function.scaled(sign)


@lru_cache(maxsize=REMEMBERED)
def _slope(atom: Atom, variable: Atom) -> Function:
    if atom == variable:
        return ONE
    inner, chain = atom.inner, derivative(atom.inner, variable)
    match atom.kind:
        case "exp":
            return chain * atom.function
        case "log":
            return chain * power(inner, -1)
        case "erf":
            return chain * exp(-inner * inner) * term(2, {PI: -HALF})
        case "arcsin":
            return chain * power(ONE - inner * inner, -HALF)
    return chain
