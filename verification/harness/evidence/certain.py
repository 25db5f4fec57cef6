"""Checks a claim that one instance can refute: on stored witnesses, by the search, and on full-size examples."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence import plots
from lemmacheck.verification.harness.evidence.describe import measure_hypotheses
from lemmacheck.verification.harness.evidence.full_size import run_examples
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.verdict import conclude, tabulate_mutants, verdict_of
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.witnesses import files as witness
from lemmacheck.verification.harness.witnesses.judge import judge
from lemmacheck.verification.models.shallow.examples import Examples, ordinary


def check_certain(job: Job, result: Result, goals: Sequence[Goal], on: Examples | None = None) -> None:
    domain, mutants = goals[0].domain, job.mutations(goals)
    search = job.search(goals, mutants)
    findings = [search.findings[goal] for goal in goals]
    job.run(search, shapes(goals, job.effort))
    featured = None
    if domain.name == "runs" and not goals[0].setting.data:
        featured = run_examples(job, result, findings, (on or ordinary)(job.seed, job.effort), required=on is not None)
    best = confirm_tightest(result, findings)
    conclude(result, findings)
    record_conclusions(result, findings)
    if result.verdict == "holds":
        tabulate_mutants(result, mutants, search.findings)
    illustrate(result, findings, featured, best)


def confirm_tightest(result: Result, findings: Sequence[Finding]) -> Finding | None:
    """Ball arithmetic has the last word on each tightest instance, so the tolerance hides nothing there."""
    best = None
    for finding in findings:
        instance = finding.tightest
        if instance is None or finding.violation or sum(np.size(values) for values in instance.values()) > 2000:
            continue
        ruling = judge(finding.goal, instance)
        if ruling.outcome == "violated":
            finding.violation = (instance, ruling)
        elif best is None or finding.tightness > best.tightness:
            best, result.tightest = finding, ruling.values
    return best


def record_conclusions(result: Result, findings: Sequence[Finding]) -> None:
    for conclusion, finding in zip(result.conclusions, findings, strict=False):
        conclusion.verdict = verdict_of(finding)
        inequality = finding.goal.show.op not in ("==", "!=")
        if inequality and not finding.violation and finding.tightness > -np.inf:
            conclusion.tightness = finding.tightness
    ratios = [conclusion.tightness for conclusion in result.conclusions if conclusion.tightness is not None]
    result.tightness = max(ratios, default=None)


def illustrate(
    result: Result, findings: Sequence[Finding], featured: tuple[Scope, str] | None, best: Finding | None
) -> None:
    """The hypothesis table and the plots, on the witness, or a full-size run, or else the tightest instance."""
    broken = next((finding for finding in findings if finding.violation), None)
    goal = (broken or best or findings[0]).goal
    if broken:
        stored = witness.instance_of(result.witnesses[0])
        featured = Scope.of(goal, witness.in_floats(stored)), "the witness"
    elif featured is None and best and best.tightest:
        featured = Scope.of(goal, best.tightest), "the tightest instance"
    if featured is None:
        return
    measure_hypotheses(result, goal, *featured)
    drawn = findings if hasattr(featured[0], "example") else [broken or best]
    result.plots += [plot for finding in drawn if finding for plot in plots.against_time(finding.goal, *featured)]
    if not broken and not result.part_of:
        result.plots += plots.against_width(findings, featured[0])
