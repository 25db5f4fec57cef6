"""Tries a statement with its long, repeated terms replaced by new variables, which undoes substituted definitions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number, names, negation, walk
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.prover.reasoner import Reasoner

MIN_NAMES = 3


def holds_in_general(given: Sequence[Comparison], conclusion: Comparison, reasoner: Reasoner) -> bool:
    """Whether the conclusion is shown to hold wherever it is defined, from the signs of those terms alone."""
    if conclusion.is_logical:
        return False
    given = [hypothesis for hypothesis in given if not hypothesis.is_logical]
    counts = Counter(part for comparison in (*given, conclusion) for part in walk(comparison))
    replaced: dict[Expression, Name] = {}

    def general(node: Expression) -> Expression:
        if not isinstance(node, Call):
            return node
        if node.op == "+" and counts[node] > 1 and len(names(node)) >= MIN_NAMES:
            return replaced.setdefault(node, Name(f"({text(node)})"))
        if node.op == "**":  # where a power is defined depends on the form of its exponent
            return Call("**", (general(node.args[0]), node.args[1]))
        return Call(node.op, tuple(map(general, node.args)))

    goal = conclusion.map(general)
    if not replaced:
        return False
    hypotheses, zero = [hypothesis.map(general) for hypothesis in given], Number(Fraction(0))
    attempt = Reasoner(reasoner.context)
    for term, name in replaced.items():
        for op in (">", ">="):
            if attempt.proves(given, Comparison(op, term, zero)):
                hypotheses.append(Comparison(op, name, zero))
                break
    if holds := attempt.impossible([*hypotheses, negation(goal)]):
        reasoner.trusted += attempt.trusted
    return holds
