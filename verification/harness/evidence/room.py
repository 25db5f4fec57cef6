"""Where a claim that holds has room to spare: in one term of a tight bound, or in the number of a hypothesis.

A tightness of 1 speaks of the whole bound, and a hypothesis that cannot be dropped may still be far too strict.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.goal import Condition
from lemmacheck.verification.harness.claims.premises import bound_of
from lemmacheck.verification.harness.claims.rewriting import ZERO, Summand, summands
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.describe import row_of
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.search.trial import Trial

TIGHT = 0.9  # a bound or a term that is used to this share counts as tight
LOOSENED_BY = Fraction(1, 4)  # a hypothesis binds if the claim is refuted with this much more room in it
_TERMS_SHARE, _HYPOTHESIS_SHARE = 0.08, 0.04  # of the search's budget


def _terms_of_a_tight_bound(finding: Finding) -> list[Summand]:
    """Those of its error term, or of each side that has several. One that `is_added` makes the claim weaker."""
    goal, bound = finding.goal, bound_of(finding.goal.show)
    if finding.tightness < TIGHT or bound.op in ("==", "!="):
        return []
    sides = [(goal.error, True)] if goal.error else zip(bound.sides, (False, True), strict=True)
    found = []
    for side, is_added in sides:
        as_written, written_out = (list(summands(side, where, is_added)) for where in ({}, goal.where))
        terms = as_written if len(as_written) > 1 else written_out
        found += [term for term in terms if len(terms) > 1 and term.node != ZERO]
    return found


def record_loose_terms(job: Job, result: Result, findings: Sequence[Finding]) -> None:
    """One short search measures each term's tightness, as if it were the error term. A violation goes to `findings`."""
    aims = [
        (conclusion, finding, term, replace(finding.goal, error=Call("abs", (term.node,))))
        for conclusion, finding in zip(result.conclusions, findings, strict=False)
        for term in _terms_of_a_tight_bound(finding)
    ]
    if not aims:
        return
    goals = [goal for *_, goal in aims]
    search = replace(job, witnesses=()).search(goals, [])
    search.run(shapes(goals), _TERMS_SHARE * job.budget)
    for conclusion, finding, term, goal in aims:
        found = search.findings[goal]
        finding.violation = finding.violation or found.violation
        if finding.tightest and not finding.tightest_is_large:
            found.record(Trial(Scope.of(goal, finding.tightest)), finding.tightest_kind)
        room = 1 - found.tightness  # the least gap, in units of the term
        share = max(1 - room, 0) if term.is_added else 1 / (1 + room)
        if share < TIGHT and room < math.inf and not search.refuted:
            conclusion.loose_terms[text(term.node)] = share
            result.remarks.append(
                f"{text(goal.show)} is tight only as a whole. For its term {text(term.node)} alone, "
                f"a short search found a tightness of {share:.2g}."
            )


def _loosened(comparison: Comparison) -> Comparison:
    """A bare name stays bare, since the search looks for bounds on it."""
    small, great = comparison.sides
    relation = "<" if comparison.op in ("<", ">") else "<="

    def moved(side: Expression, sign: str) -> Expression:
        return Call(sign, (side, Call("*", (Number(LOOSENED_BY), Call("abs", (side,))))))

    if isinstance(great, Name) and not isinstance(small, Name):
        return Comparison(relation, moved(small, "-"), great)
    return Comparison(relation, small, moved(great, "+"))


def mark_binding(job: Job, result: Result) -> None:
    """Among the needed hypotheses that had the least room. The search puts instances on any bound, however strict."""
    for part in job.goals[0].given:
        if (row := row_of(result, part)).needed and row.least_room:
            looser = Condition(part.hypothesis, _loosened(part.comparison))
            given = tuple(looser if each is part else each for each in job.goals[0].given)
            goals = [replace(goal, given=given) for goal in job.goals]
            search = replace(job, witnesses=()).search(goals, [])
            search.run(shapes(goals), _HYPOTHESIS_SHARE * job.budget)
            row.binds = search.refuted
