"""Where a formula is undefined, written as comparisons that the prover can rule out."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from lemmacheck.bounds.formula import Call, Comparison, Expression, alternatives, names, negation, walk
from lemmacheck.bounds.logic import asserted, truth_value
from lemmacheck.verification.harness.prover.integers import is_whole
from lemmacheck.verification.harness.prover.point import Point, written

_ZERO, _ONE = written(0), written(1)


@dataclass(frozen=True)
class Requirement:
    """`term` is defined if `needs` holds. Where its arguments are defined and it is not, one of `failures` holds."""

    term: Call
    needs: Comparison
    failures: tuple[tuple[Comparison, ...], ...]


def requirements(comparison: Comparison, integers: Collection[str]) -> list[Requirement]:
    """Those of every term, inner ones first. A constant that is seen to meet its requirement is left out."""
    terms = dict.fromkeys(part for part in _inner_first(comparison.left, comparison.right))
    found = (requirement for term in terms for requirement in _of_term(term, integers))
    return [each for each in found if names(each.needs) or not Point({}).truth(each.needs)]


def defined_terms(hypothesis: Comparison) -> set[Expression]:
    """The terms that are defined wherever the hypothesis is true."""
    return set() if hypothesis.is_logical else set(walk(hypothesis))


def not_true(comparison: Comparison, integers: Collection[str]) -> tuple[Comparison, ...]:
    """Comparisons that all hold wherever this one is false or undefined."""

    def truth(part: Comparison) -> Expression:
        if part.is_logical:
            return Call("and", tuple(Call("or", tuple(map(truth, way))) for way in alternatives(part)))
        failures = [failure for requirement in requirements(part, integers) for failure in requirement.failures]
        undefined = [Call("and", tuple(map(truth_value, failure))) for failure in failures]
        return Call("or", (truth_value(negation(part)), *undefined))

    return asserted(truth(comparison))


def _inner_first(*nodes: Expression) -> Iterator[Call]:
    for node in nodes:
        if isinstance(node, Call):
            yield from _inner_first(*node.args)
            yield node


def _of_term(term: Call, integers: Collection[str]) -> list[Requirement]:
    def needs(part: Expression, op: str, bound: Expression = _ZERO) -> Requirement:
        comparison = Comparison(op, part, bound)
        return Requirement(term, comparison, ((negation(comparison),),))

    first, last = term.args[0], term.args[-1]
    match term.op:
        case "/":
            return [needs(last, "!=")]
        case "log":
            return [needs(first, ">")]
        case "sqrt":
            return [needs(first, ">=")]
        case "arccos":
            return [needs(first, ">=", written(-1)), needs(first, "<=", _ONE)]
        case "**" if not names(last) and (exponent := Point({}).rational(last)) is not None:
            if exponent.denominator > 1:
                return [needs(first, ">=" if exponent > 0 else ">")]
            return [needs(first, "!=")] if exponent < 0 else []
        case "**":
            pole = (Comparison("==", first, _ZERO), Comparison("<", last, _ZERO))
            if is_whole(last, integers):
                return [Requirement(term, Comparison("!=", first, _ZERO), (pole,))]
            return [Requirement(term, Comparison(">", first, _ZERO), ((Comparison("<", first, _ZERO),), pole))]
    return []
