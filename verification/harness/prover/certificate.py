"""Checks, with SymPy, a certificate that writes the slack of an inequality as a sum of nonnegative terms."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import sympy

from lemmacheck.bounds.formula import Call, Comparison, Expression, Number, names, walk
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.prover.decision import decide
from lemmacheck.verification.harness.prover.proof import Proof
from lemmacheck.verification.harness.prover.symbolic import to_sympy


class _Rejected(Exception):
    pass


def check(given: Sequence[Comparison], show: Comparison, certificate: Expression) -> Proof:
    try:
        lines = _reasons(given, show, certificate)
    except _Rejected as rejection:
        return Proof("inconclusive", f"The certificate does not check: {rejection}.")
    hypotheses = decide(given, ())
    if hypotheses.verdict != "proved":
        return hypotheses
    reason = "The slack is identically a sum of terms that the hypotheses make nonnegative."
    return Proof("proved", reason, certificate=(*hypotheses.certificate, *lines), trusted=hypotheses.trusted)


def _reasons(given: Sequence[Comparison], show: Comparison, certificate: Expression) -> list[str]:
    if show.op in ("==", "!="):  # a logical statement too
        raise _Rejected(f"{text(show)} is not an inequality")
    for part in (*walk(show), *walk(certificate)):
        if not _polynomial_step(part):
            raise _Rejected(f"{text(part)} is not a polynomial with rational coefficients")
    if difference := sympy.expand(_slack(show) - to_sympy(certificate)):
        raise _Rejected(f"the slack of {text(show)} differs from it by {difference}")
    hypotheses = [hypothesis for hypothesis in given if all(map(_polynomial_step, walk(hypothesis)))]
    used: dict[Comparison, None] = {}
    if not _positive(certificate, hypotheses, used) and show.op in ("<", ">"):
        raise _Rejected(f"it is shown to be nonnegative, but {text(show)} needs a term that is positive")
    smaller, greater = show.sides
    return [
        f"{text(Call('-', (greater, smaller)))} == {text(certificate)}, identically (SymPy).",
        "Each term is a product of squares, nonnegative numbers and slacks of hypotheses"
        + (f": {', '.join(map(text, used))}." if used else "."),
    ]


def _polynomial_step(node: Expression) -> bool:
    if not isinstance(node, Call):
        return isinstance(node, Number) or bool(names(node))
    if node.op in ("/", "**"):
        last = node.args[1]
        return isinstance(last, Number) and (last.value != 0 if node.op == "/" else last.value.denominator == 1)
    return node.op in ("+", "-", "*", "neg")


def _slack(comparison: Comparison) -> sympy.Expr:
    smaller, greater = comparison.sides
    return to_sympy(greater) - to_sympy(smaller)


def _factors(node: Expression) -> list[Expression]:
    if isinstance(node, Call) and node.op == "*":
        return [factor for argument in node.args for factor in _factors(argument)]
    if isinstance(node, Call) and node.op == "/" and isinstance(divisor := node.args[1], Number):
        return [*_factors(node.args[0]), Number(Fraction(1) / divisor.value)]
    return [node]


def _positive(node: Expression, given: Sequence[Comparison], used: dict[Comparison, None]) -> bool:
    """True if `node` is seen to be positive, and False if only nonnegative. Rejects it otherwise."""
    value, factors = sympy.expand(to_sympy(node)), _factors(node)
    if value.is_Rational and value >= 0:
        return bool(value > 0)
    for hypothesis in sorted(given, key=lambda comparison: comparison.op not in ("<", ">")):
        slack = _slack(hypothesis)
        if hypothesis.op == "==":  # any multiple of it is 0
            matches = sympy.cancel(value / slack).is_polynomial() if sympy.expand(slack) else False
        else:
            matches = hypothesis.op != "!=" and sympy.expand(value - slack) == 0
        if matches:
            used[hypothesis] = None
            return hypothesis.op in ("<", ">")
    if len(factors) > 1:
        unpaired = [factor for factor in dict.fromkeys(factors) if factors.count(factor) % 2]
        return sum(_positive(factor, given, used) for factor in unpaired) == len(factors)
    match node:
        case Call("+", terms):
            return sum(_positive(term, given, used) for term in terms) > 0
        case Call("**", (base, Number(power))):
            return power % 2 == 1 and _positive(base, given, used)
    raise _Rejected(f"{text(node)} is not a square, a nonnegative number or the slack of a hypothesis")
