"""Checks a claim that one instance can refute: on stored witnesses, by the search, and on full-size examples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lemmacheck.bounds.formula import Call
from lemmacheck.verification.harness.claims.domain import Examples
from lemmacheck.verification.harness.claims.premises import bound_of
from lemmacheck.verification.harness.claims.rewriting import lookahead
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence import plots
from lemmacheck.verification.harness.evidence.describe import measure_hypotheses
from lemmacheck.verification.harness.evidence.full_size import Featured, require_instances, run_examples
from lemmacheck.verification.harness.evidence.job import EFFORTS, Job
from lemmacheck.verification.harness.evidence.room import mark_binding, record_loose_terms
from lemmacheck.verification.harness.evidence.smallest import smallest_violation
from lemmacheck.verification.harness.evidence.verdict import conclude, tabulate_mutants, verdict_of
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.harness.search.edges import search_edges
from lemmacheck.verification.harness.search.finding import Finding, Violation
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.witnesses import files
from lemmacheck.verification.harness.witnesses.judge import judge, work

_CONFIRMED_NUMBERS, _CONFIRMED_WORK = 2000, 30_000  # a tightest instance with more is not recomputed
_AT_REST = 0.01  # of its first value: a left side that changes by less is at rest
_MOTION_SHARE = 0.2  # of the search's budget, for the tightness of such a bound on runs that move


def check_certain(job: Job, result: Result, on: Examples | None = None) -> None:
    mutants = job.mutations(job.goals)
    examples = on or job.reading.domain.ordinary
    full_size = require_instances(examples(job.seed, job.effort), "on=") if examples else []
    search = job.explore(job.goals, mutants)
    findings = search.own_findings
    if not (job.is_proved and all(finding.met for finding in findings)):
        search_edges(search, job.budget * EFFORTS[job.effort].searches)
    featured = run_examples(job, result, findings, full_size, required=on is not None)
    for conclusion, finding in zip(result.conclusions, findings, strict=False):
        if not search.refuted and _is_at_rest(finding):
            conclusion.at_rest, conclusion.moving = True, _tightness_in_motion(job, finding)
        if job.claim.erratum and finding.violation and finding.violation.kind != "stored":
            finding.violation = smallest_violation(job, finding.goal, finding.violation)
    if not search.refuted and (not job.claim.part_of or job.effort == "deep"):
        record_loose_terms(job, result, findings)
    best = confirm_tightest(result, findings)
    conclude(result, findings)
    record_conclusions(result, findings)
    if result.verdict == "holds":
        tabulate_mutants(result, mutants, search.findings)
    illustrate(result, findings, featured, best)
    mark_binding(job, result)


def _is_at_rest(finding: Finding) -> bool:
    """Whether the tightest run owes its ratio to its start: its left side hardly leaves its first value."""
    goal, small = finding.goal, finding.goal.bound.sides[0]
    is_plain = goal.bound.op not in ("==", "!=") and goal.error is None and not lookahead(goal.conclusion)
    if not (is_plain and finding.tightest and finding.tightness > 0 and "t" in goal.axes(small)):
        return False
    left = Scope.of(goal, finding.tightest).value(small)
    return bool((abs(left - left[:, :1]) < _AT_REST * abs(left[:, :1])).all())


def _tightness_in_motion(job: Job, finding: Finding) -> float | None:
    """The largest share that a run uses of the room between the first value of the left side and the bound."""
    small, great = bound_of(finding.goal.show).sides
    goal = replace(finding.goal, error=Call("-", (great, Call("first", (small,)))))
    search = job.search([goal], [])
    search.run(shapes([goal]), _MOTION_SHARE * job.budget)
    (found,) = search.own_findings
    finding.violation = finding.violation or found.violation
    return found.tightness if found.tightness > 0 else None


def look_for_violations(job: Job, result: Result, on: Examples | None = None) -> None:
    """The verdict on small instances and full-size ones, with no mutants, tightness or plots."""
    search = job.search(job.goals, [])
    search.run(shapes(job.goals), job.budget)
    examples = on or job.reading.domain.ordinary
    run_examples(job, result, search.own_findings, examples(job.seed, job.effort) if examples else [], required=False)
    conclude(result, search.own_findings)
    record_conclusions(result, search.own_findings)


def confirm_tightest(result: Result, findings: Sequence[Finding]) -> Finding | None:
    """Ball arithmetic has the last word on each tightest instance, so the tolerance hides nothing there."""
    best = None
    for finding in findings:
        values = finding.tightest
        if values is None or finding.violation:
            continue
        if sum(map(np.size, values.values())) > _CONFIRMED_NUMBERS or work(finding.goal, values) > _CONFIRMED_WORK:
            best = best or finding
            continue
        ruling = judge(finding.goal, values)
        if ruling.outcome == "violated":
            finding.violation = Violation(values, ruling, finding.tightest_kind)
        elif best is None or finding.tightness > best.tightness:
            best, result.tightest = finding, ruling.values
    return best


def record_conclusions(result: Result, findings: Sequence[Finding]) -> None:
    for conclusion, finding in zip(result.conclusions, findings, strict=False):
        conclusion.verdict = verdict_of(finding)
        inequality = finding.goal.bound.op not in ("==", "!=")
        if inequality and not finding.violation and finding.tightness > -np.inf:
            conclusion.tightness = finding.tightness
    ratios = [conclusion.tightness for conclusion in result.conclusions if conclusion.tightness is not None]
    result.tightness = max(ratios, default=None)


def illustrate(result: Result, findings: Sequence[Finding], full_size: Featured | None, best: Finding | None) -> None:
    """The hypothesis table and the plots, on the witness, or a full-size run, or else the tightest instance."""
    broken = next((finding for finding in findings if finding.violation), None)
    if broken:
        stored = files.in_floats(files.exactly(result.witnesses[0]["instance"]))
        featured, plotted = Featured(Scope.of(broken.goal, stored), "the witness"), [broken]
    elif full_size:
        featured, plotted = full_size, list(findings)
    elif best and best.tightest:
        featured, plotted = Featured(Scope.of(best.goal, best.tightest), "the tightest instance"), [best]
    else:
        return
    measure_hypotheses(result, (broken or best or findings[0]).goal, *featured)
    result.plots += [plot for finding in plotted for plot in plots.against_time(finding.goal, *featured)]
    if not broken and not result.part_of:
        result.plots += plots.against_width(findings, featured.scope)
