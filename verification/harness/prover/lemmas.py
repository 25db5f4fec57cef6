"""Reads a fact at given terms: as true or false in a model, and as clauses."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from flint import fmpq

from lemmacheck.bounds.formula import Call, Comparison, Expression, Number, parse
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.prover.facts import Fact
from lemmacheck.verification.harness.prover.polynomials import (
    ANY,
    ARITHMETIC,
    SIGNS,
    Clause,
    Quotient,
    Signs,
    Term,
    arithmetic,
    sign_of,
)
from lemmacheck.verification.harness.prover.rationals import flint_rational

_text = cache(text)


@dataclass(frozen=True)
class Lemma:
    clauses: list[Clause]
    trusted: tuple[str, ...]


def holds(fact: Fact, values: Mapping[str, fmpq]) -> bool:
    """`values` has the terms of the fact by their text, such as "exp(a)"."""
    return all(
        any(sign_of(_value(side, values, flint_rational)) in signs for side, signs in case) for case in _cases(fact)
    )


def clauses(fact: Fact, terms: Mapping[str, Quotient], number: Callable[[Fraction], Quotient]) -> list[Clause]:
    return [tuple(_value(side, terms, number).signed(signs) for side, signs in case) for case in _cases(fact)]


@cache
def _cases(fact: Fact) -> list[list[tuple[Expression, Signs]]]:
    """Each case as alternatives: its conclusion is true, or a premise is false."""

    def difference(comparison: Comparison) -> Expression:
        return Call("-", (comparison.left, comparison.right))

    cases = []
    for conclusions, premise in fact.cases:
        excuses = [(difference(part), ANY - SIGNS[part.op]) for part in (parse(premise) if premise else ())]
        cases += [[(difference(conclusion), SIGNS[conclusion.op]), *excuses] for conclusion in parse(conclusions)]
    return cases


def _value(node: Expression, terms: Mapping[str, Term], number: Callable[[Fraction], Term]) -> Term:
    if isinstance(node, Number):
        return number(node.value)
    if isinstance(node, Call) and node.op in ARITHMETIC:
        return arithmetic(node.op, [_value(argument, terms, number) for argument in node.args])
    if isinstance(node, Call) and node.op == "**" and isinstance(exponent := node.args[1], Number):
        return _value(node.args[0], terms, number) ** int(exponent.value)
    return terms[_text(node)]
