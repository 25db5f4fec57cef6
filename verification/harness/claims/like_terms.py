"""Collects like terms of a comparison exactly, so that a huge term on both sides cannot drown the others in floats."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from functools import reduce

from lemmacheck.bounds.formula import Call, Comparison, Expression, Number
from lemmacheck.verification.harness.claims.rewriting import MAX_TERMS, ONE, ZERO

Term = tuple[Fraction, tuple[Expression, ...]]  # a coefficient, and factors


def _terms(node: Expression) -> list[Term]:
    match node:
        case Number(value):
            return [(value, ())]
        case Call("+", (first, second)):
            return _terms(first) + _terms(second)
        case Call("-", (first, second)):
            return _terms(first) + _terms(Call("neg", (second,)))
        case Call("neg", (inner,)):
            return [(-coefficient, factors) for coefficient, factors in _terms(inner)]
        case Call("/", (first, Number(value))) if value:
            return [(coefficient / value, factors) for coefficient, factors in _terms(first)]
        case Call("/", (first, second)):
            return [(coefficient, (*factors, Call("/", (ONE, second)))) for coefficient, factors in _terms(first)]
        case Call("**", (base, Number(value))) if value == 2:
            products = _terms(Call("*", (base, base)))
        case Call("*", (first, second)):
            products = [(a * b, left + right) for a, left in _terms(first) for b, right in _terms(second)]
        case _:
            return [(Fraction(1), (node,))]
    return products if len(products) <= MAX_TERMS else [(Fraction(1), (node,))]


def _sum(terms: list[Term]) -> Expression:
    return _joined("+", [_joined("*", [Number(abs(size)), *factors]) for size, factors in terms] or [ZERO])


def _joined(op: str, parts: list[Expression]) -> Expression:
    return reduce(lambda a, b: Call(op, (a, b)), parts)


def collected(comparison: Comparison) -> Comparison | None:
    """An equivalent comparison wherever both are defined, or None if no two terms cancel."""
    coefficients = defaultdict[tuple[Expression, ...], list[Fraction]](list)
    for coefficient, factors in _terms(Call("-", (comparison.left, comparison.right))):
        coefficients[tuple(sorted(factors, key=repr))].append(coefficient)
    if not any(min(alike) < 0 < max(alike) for alike in coefficients.values()):
        return None
    terms = [(sum(alike, Fraction(0)), factors) for factors, alike in coefficients.items()]
    left, right = (_sum([term for term in terms if sign * term[0] > 0]) for sign in (1, -1))
    return Comparison(comparison.op, left, right)
