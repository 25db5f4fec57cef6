"""Searches a bound such as a <= b + e a second time, by the share of e that is used.

Where b dwarfs e, the ratio of the sides is near 1 on every instance, and so gives the first search no direction.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from lemmacheck.bounds.formula import Call, Expression, names, substitute
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.domain import Examples
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.premises import bound_of
from lemmacheck.verification.harness.claims.rewriting import ZERO, summands
from lemmacheck.verification.harness.evidence.describe import restate
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.harness.search.coverage import DELTA
from lemmacheck.verification.harness.search.trend import NEAR

Checker = Callable[[Job, Result, Examples | None], None]


def error_term(goal: Goal) -> Expression | None:
    """The terms that favour the bound, less its offset: the first of those that depend on the fewest parameters.

    None if the claim has its own error term, or if the ratio of the sides measures this one already.
    """
    bound, parameters = bound_of(goal.show), {*goal.parameters, *goal.domain.sizes, DELTA}
    as_written = [*summands(bound.left, goal.where, bound.op in (">=", ">"))]
    as_written += summands(bound.right, goal.where, bound.op in ("<=", "<"))
    favourable = [term.node for term in as_written if term.is_added and term.node != ZERO]
    if goal.error or bound.op in ("==", "!=") or len(favourable) < 2:
        return None
    favourable.remove(min(favourable, key=lambda term: len(parameters & {*names(substitute(term, goal.where))})))
    error = reduce(lambda left, right: Call("+", (left, right)), favourable)
    return None if error == bound.sides[1] else error


def _may_have_been_blind(goal: Goal, tightness: float | None) -> bool:
    """A tightness from fresh draws does not tell what ratios the search saw."""
    return goal.domain.is_random or not 0 < (tightness or 0) < NEAR


def beyond_offsets(checker: Checker, job: Job, result: Result, on: Examples | None) -> Result:
    """The second result stands only if it is no pass, so a tightness stays the ratio of the sides."""
    checker(job, result, on)
    if result.verdict != "holds":
        return result
    errors = {
        goal: error
        for goal, conclusion in zip(job.goals, result.conclusions, strict=True)
        if (error := error_term(goal)) and _may_have_been_blind(goal, conclusion.tightness)
    }
    if not errors:
        return result
    goals = [replace(goal, error=errors.get(goal, goal.error)) for goal in job.goals]
    again = restate(job.reading)
    checker(replace(job, reading=replace(job.reading, goals=goals), witnesses=(), has_mutants=False), again, on)
    if again.verdict == "inconclusive":
        again.summary += f" The search followed the share of {' and '.join(map(text, errors.values()))} that is used."
    return again if again.verdict in ("refuted", "inconclusive") else result
