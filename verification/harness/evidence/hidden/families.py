"""Refutes a hidden constant: a family of instances whose ratio has an infinite limit, and runs that agree."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from lemmacheck.bounds.claim import Hypothesis
from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, names, parse_expression, substitute
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.domain import FullSize
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.rewriting import ZERO
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.describe import measure_hypotheses
from lemmacheck.verification.harness.evidence.full_size import require_instances, width_of
from lemmacheck.verification.harness.evidence.hidden import limits
from lemmacheck.verification.harness.evidence.hidden.rates import worst_sides
from lemmacheck.verification.harness.evidence.hidden.ratios import with_logs
from lemmacheck.verification.harness.evidence.instances import Instance
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.plots import series
from lemmacheck.verification.harness.evidence.verdict import blocked_by, count_instances
from lemmacheck.verification.harness.evidence.working import work_out_member
from lemmacheck.verification.harness.result import Plot, Result, Table
from lemmacheck.verification.harness.search.trial import TOLERANCE, Trial

_AGREEMENT = 0.01  # a member may round the values of its formulas, to make a size whole


@dataclass(frozen=True)
class Family:
    """Instances indexed by k -> infinity, of which those `at` are run.

    `values` gives each symbol of the greater side, and of the hypotheses, as a formula in k. `member(values at k)`
    builds the instance, unless the values are all of it. `reason` derives `lower`, a lower bound on the smaller side,
    and that every member `meets` the hypotheses that the formulas do not decide.
    """

    values: Mapping[str, str]
    at: Sequence[float]
    lower: str = ""
    reason: str = ""
    member: Callable[[Mapping[str, float]], FullSize] | None = None
    meets: Sequence[Hypothesis | str] = ()

    @property
    def formulas(self) -> dict[str, Expression]:
        return {name: parse_expression(str(formula)) for name, formula in self.values.items()}

    def argues(self, hypothesis: Hypothesis) -> bool:
        return bool(self.reason) and (hypothesis in self.meets or hypothesis.name in self.meets)


class Member(NamedTuple):
    k: float
    example: FullSize
    scope: Scope
    values: Mapping[str, float]  # of the family's formulas


def _member(family: Family, goal: Goal, index: float) -> Member:
    formulas = family.formulas
    values = {name: limits.value_at(substitute(Name(name), formulas), Fraction(index)) for name in formulas}
    if family.member:
        (example,) = require_instances([family.member(values)], "A Family's `member`")
    else:
        wanted = goal.parameters.keys() - goal.solutions.keys()
        example = Instance(f"the member at k = {index:g}", {name: values[name] for name in values if name in wanted})
    example.suits(goal)
    return Member(index, example, example.scope(goal), values)


def _hypotheses_left(job: Job, goal: Goal, family: Family) -> Iterator[str]:
    """Each hypothesis must hold for all large k: by its formulas, by construction, or by the family's reason."""
    unproved = [entry for entry in job.reading.in_words if not family.argues(entry)]
    for written, expanded in zip(goal.given, goal.comparisons, strict=False):
        along = expanded.map(lambda side: substitute(side, family.formulas))
        if {*names(along)} <= {limits.INDEX}:
            if not limits.eventually(along, job.prover_seconds):
                yield f"the family leaves the hypothesis {text(written.comparison)}, or is not shown to stay inside it"
        elif not (
            _is_built_in(written.hypothesis, goal) or expanded in goal.solved or family.argues(written.hypothesis)
        ):
            unproved.append(written.hypothesis)
    if unproved:
        listed = ", ".join(dict.fromkeys(repr(entry.name) for entry in unproved))
        yield (
            f"nothing shows that the members that were not run meet {listed}. Give formulas for the symbols in "
            "`values`, or argue it in `reason` and list it in `meets`"
        )


def _is_built_in(hypothesis: Hypothesis, goal: Goal) -> bool:
    return hypothesis in goal.domain.standing and hypothesis.known == "construction"


def _disagreements(goal: Goal, members: Sequence[Member]) -> Iterator[str]:
    for index, _, scope, values in members:
        if Trial(scope).excess(goal)[0] > 0:
            yield f"the member at k = {index:g} is outside the hypotheses: {blocked_by(goal, scope)}"
        for name in (name for name in values if name in goal.symbols):
            measured = scope.value(Name(name))
            if not np.allclose(measured, values[name], rtol=_AGREEMENT, atol=0):
                yield f"the member at k = {index:g} has {name} = {measured.flat[0]:.6g}, against its formula"
    read = [member.scope.parameters for member in members]
    for name in (name for name, entry in goal.domain.parameters.items() if entry.in_constants and name in read[0]):
        if not all(np.array_equal(parameters[name], read[0][name]) for parameters in read):
            yield f"{name} changes along the family, and a hidden constant may depend on it"


def check_family(job: Job, result: Result, family: Family) -> None:
    if not isinstance(family, Family) or len(family.at) < 2:
        raise ValueError("family= takes a Family with at least two members to run. Add values of k to `at`.")
    goal = with_logs(job.goals[0], job.goals[0].show, job.claim.up_to)
    small, great = goal.conclusion.sides
    lower = substitute(parse_expression(family.lower) if family.lower else small, family.formulas)
    upper = substitute(great, family.formulas)
    if missing := [name for name in names(lower, upper) if name != limits.INDEX]:
        raise ValueError(f"The family gives no formula in k for {', '.join(missing)}. Add it to `values`.")
    limit = limits.limit(Call("/", (lower, upper)), job.prover_seconds)
    problems = [] if limit == limits.INFINITY else [f"the family's ratio tends to {limit}"]
    if not limits.eventually(Comparison(">", upper, ZERO), job.prover_seconds):
        problems.append("the greater side is not shown to stay positive")
    problems += _hypotheses_left(job, goal, family)

    members, rows = [_member(family, goal, index) for index in family.at], []
    for member in members:
        left, right = worst_sides(goal, member.scope)
        least, most = (limits.value_at(side, Fraction(member.k)) for side in (lower, upper))
        if not (left >= least * (1 - TOLERANCE) and 0 < right <= most * (1 + TOLERANCE)):
            sides = f"{left:.6g} and {right:.6g}"
            problems.append(f"the run at k = {member.k:g} has the sides {sides}, against its formulas")
        rows.append([member.k, left, right, float(np.divide(left, right)), float(np.divide(least, most))])
    problems += _disagreements(goal, members)

    _describe(result, goal, family, members, rows)
    result.certificate.append(f"SymPy: the limit of left / right as k -> infinity is {limit}.")
    result.verdict = result.conclusions[0].verdict = "inconclusive" if problems else "refuted"
    if problems:
        result.summary = f"Not settled: {'; '.join(problems)}."
    else:
        work_out_member(job, result, goal, members[-1].scope, f"k = {members[-1].k:g}")
        result.summary = (
            "No constant works: along a family inside the hypotheses, a lower bound on the ratio of the sides has an "
            f"infinite limit. On the {len(rows)} members that were run the ratio is at least that bound, and goes "
            f"from {rows[0][3]:.3g} to {rows[-1][3]:.3g}."
        )


def _describe(result: Result, goal: Goal, family: Family, members: Sequence[Member], rows: list[list[float]]) -> None:
    last = members[-1]
    measure_hypotheses(result, goal, last.scope, f"the member at k = {last.k:g}")
    count_instances(result, Counter(member.example.kind for member in members))
    result.evaluations, result.max_width = len(members), width_of(last.scope)
    columns = ["k", "left side", "right side", "ratio of the sides", "lower bound on the ratio"]
    result.tables.append(Table("Members of the family", columns, [[*row] for row in rows]))
    k, _, _, ratio, bound = np.array(rows).T
    lines = [series("measured", k, ratio, points=True), series("lower bound", k, bound)]
    result.plots.append(Plot("The ratio along the family", "k", "left / right", lines, log_x=True, log_y=True))
    result.certificate = [
        "Family: " + ", ".join(f"{name} = {formula}" for name, formula in family.values.items()),
        f"Left side >= {text(parse_expression(family.lower))}" if family.lower else "Both sides are closed forms in k.",
    ]
    result.trusted = [family.reason] if family.reason else []
    if argued := [entry if isinstance(entry, str) else entry.name for entry in family.meets]:
        result.trusted.append(f"That every member meets {'; '.join(argued)}. Formulas are measured on those run.")
