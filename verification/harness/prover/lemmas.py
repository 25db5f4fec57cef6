"""Reads a fact at given terms: as true or false in a model, and as clauses."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from flint import fmpq

from lemmacheck.bounds.formula import Call, Comparison, Expression, Number, parse
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.prover.facts import Fact
from lemmacheck.verification.harness.prover.polynomials import ANY, ARITHMETIC, SIGNS, Clause, Quotient, Signs, sign_of
from lemmacheck.verification.harness.prover.rationals import flint_rational

# Takes the terms of a fact by their text, and a constructor of numbers.
Compiled = Callable[[Mapping[str, Any], Callable[[Fraction], Any]], Any]


@dataclass(frozen=True)
class Lemma:
    clauses: list[Clause]
    trusted: tuple[str, ...]


def holds(fact: Fact, values: Mapping[str, fmpq]) -> bool:
    return all(any(sign_of(side(values, flint_rational)) in signs for side, signs in case) for case in _cases(fact))


def clauses(fact: Fact, terms: Mapping[str, Quotient], number: Callable[[Fraction], Quotient]) -> list[Clause]:
    return [tuple(side(terms, number).signed(signs) for side, signs in case) for case in _cases(fact)]


@cache
def _cases(fact: Fact) -> list[list[tuple[Compiled, Signs]]]:
    """Each case as alternatives: its conclusion is true, or a premise is false."""

    def difference(comparison: Comparison) -> Compiled:
        return _compiled(Call("-", (comparison.left, comparison.right)))

    return [
        [
            (difference(conclusion), SIGNS[conclusion.op]),
            *((difference(part), ANY - SIGNS[part.op]) for part in (parse(premise) if premise else ())),
        ]
        for conclusions, premise in fact.cases
        for conclusion in parse(conclusions)
    ]


def _compiled(node: Expression) -> Compiled:
    if isinstance(node, Number):
        return lambda terms, number: number(node.value)
    if isinstance(node, Call) and node.op in ARITHMETIC:
        parts = [_compiled(argument) for argument in node.args]
        return lambda terms, number: ARITHMETIC[node.op](*(part(terms, number) for part in parts))
    if isinstance(node, Call) and node.op == "**" and isinstance(exponent := node.args[1], Number):
        base = _compiled(node.args[0])
        return lambda terms, number: base(terms, number) ** int(exponent.value)
    key = text(node)
    return lambda terms, number: terms[key]
