"""Refutes a hidden constant: a family of instances whose ratio has an infinite limit, and runs that agree."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, names, parse_expression, substitute
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.balls.ball import precision
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.describe import measure_hypotheses
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.plots import series
from lemmacheck.verification.harness.evidence.rates import with_logs, worst_sides
from lemmacheck.verification.harness.evidence.verdict import blocked_by
from lemmacheck.verification.harness.prover.point import Point
from lemmacheck.verification.harness.result import Plot, Result, Table
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.models.shallow.examples import Example

_HYPOTHESES = "The hypotheses are measured on the members that were run, and those with formulas in k at k = 1e1000."


@dataclass(frozen=True)
class Family:
    """Instances indexed by k -> infinity, of which those `at` are run.

    `values` gives each symbol of the greater side as a formula in k. Over runs, `member(values at k)` builds the
    instance, and `lower` is a lower bound on the smaller side, which `reason` derives.
    """

    values: Mapping[str, str]
    at: Sequence[float]
    lower: str = ""
    reason: str = ""
    member: Callable[[Mapping[str, float]], Example] | None = None


def _left_behind(goal: Goal, formulas: Mapping[str, Expression]) -> list[Comparison]:
    """The hypotheses that fail far beyond the members that are run, of those that the family has formulas for."""
    along = [part.map(lambda side: substitute(side, formulas)) for part in goal.comparisons]
    with precision(2048):
        far = Point({"k": Fraction(10**1000)})
        return [
            written.comparison
            for written, part in zip(goal.given, along, strict=False)
            if {*names(part)} <= {"k"} and far.truth(part) is False
        ]


def check_family(job: Job, result: Result, goals: Sequence[Goal], family: Family) -> None:
    import sympy

    from lemmacheck.verification.harness.prover import to_sympy

    goal = with_logs(goals[0], goals[0].show, job.claim.up_to)
    formulas = {name: parse_expression(formula) for name, formula in family.values.items()}
    small, great = goal.conclusion.sides
    lower, upper = (
        substitute(side, formulas) for side in (parse_expression(family.lower) if family.lower else small, great)
    )
    if missing := [name for name in names(lower, upper) if name != "k"]:
        raise ValueError(f"The family gives no formula in k for {', '.join(missing)}. Add it to `values`.")
    k = sympy.Symbol("k", positive=True)
    limit = sympy.limit(to_sympy(Call("/", (lower, upper)), {"k": k}), k, sympy.oo)

    def at(node: Expression, index: float) -> float:
        return float(to_sympy(substitute(node, formulas), {"k": sympy.Rational(index)}).evalf(20))

    rows, problems = [], [] if limit == sympy.oo else [f"the family's ratio tends to {limit}"]
    problems += [f"the family leaves the hypothesis {text(part)}" for part in _left_behind(goal, formulas)]
    for index in family.at:
        values = {name: at(Name(name), index) for name in formulas}
        example = family.member(values) if family.member else None
        scope = example.scope(goal) if example else Scope.of(goal, {name: np.array([v]) for name, v in values.items()})
        if Trial(scope).excess(goal)[0] > 0:
            problems.append(f"the member at k = {index:g} is outside the hypotheses: {blocked_by(goal, scope)}")
        left, right = worst_sides(goal, scope)
        if not (left >= at(lower, index) * (1 - 1e-9) and 0 < right <= at(upper, index) * (1 + 1e-9)):
            problems.append(f"the run at k = {index:g} has the sides {left:.6g} and {right:.6g}, against its formulas")
        rows.append([index, left, right, left / right, at(lower, index) / at(upper, index)])
        if example:
            result.max_width, result.networks = float(example.net.width), {example.net.kind: len(rows)}
    if len(rows) < 2:
        raise ValueError("A family needs at least two members to run. Add values of k to `at`.")
    measure_hypotheses(result, goal, scope, f"the member at k = {index:g}")
    result.instances = result.evaluations = len(rows)
    result.tables.append(
        Table("Members of the family", ["k", "left", "right", "ratio", "its lower bound"], [[*r] for r in rows])
    )
    table = np.array(rows).T
    lines = [series("measured", table[0], table[3], True), series("lower bound", table[0], table[4])]
    result.plots.append(Plot("The ratio along the family", "k", "left / right", lines, True, True))
    result.certificate = [
        "Family: " + ", ".join(f"{name} = {formula}" for name, formula in family.values.items()),
        f"Left side >= {text(parse_expression(family.lower))}" if family.lower else "Both sides are closed forms in k.",
        f"SymPy: the limit of left / right as k -> infinity is {limit}.",
    ]
    result.trusted = [*filter(None, [family.reason]), _HYPOTHESES]
    result.verdict = result.conclusions[0].verdict = "inconclusive" if problems else "refuted"
    result.summary = (
        f"Not settled: {'; '.join(problems)}."
        if problems
        else "No constant works: along a family inside the hypotheses, a lower bound on the ratio of the sides has an "
        f"infinite limit. On the {len(rows)} members that were run the ratio is at least that bound, and goes from "
        f"{rows[0][3]:.3g} to {rows[-1][3]:.3g}."
    )
