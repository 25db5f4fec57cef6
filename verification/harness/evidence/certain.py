"""Checks a claim that one instance can refute: on stored witnesses, by the search, and on full-size examples."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lemmacheck.bounds.formula import parse_expression
from lemmacheck.verification.harness import witness
from lemmacheck.verification.harness.confirm.judge import Ruling, judge
from lemmacheck.verification.harness.evidence import plots
from lemmacheck.verification.harness.evidence.describe import measure_hypotheses
from lemmacheck.verification.harness.evidence.verdict import blocked_by, conclude, tabulate_mutants, verdict_of
from lemmacheck.verification.harness.examples import Example, Examples, ordinary
from lemmacheck.verification.harness.goal import Goal
from lemmacheck.verification.harness.job import Job
from lemmacheck.verification.harness.result import Result, Table
from lemmacheck.verification.harness.scope import Instance, Scope
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.setting import PAPER

_CONFIRMABLE = 3e6  # rows x inputs x dimension x steps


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


def _confirm(goal: Goal, example: Example, trial: Trial) -> tuple[Instance, Ruling]:
    instance = {**example.parameters, **trial.instance(0)}
    if example.net.weights.size * len(example.sample.inputs) * example.steps > _CONFIRMABLE:
        return instance, Ruling(
            "undecided", f"floats report a violation on {example.label}, which is too large to confirm"
        )
    return instance, judge(goal, instance)


def run_examples(
    job: Job, result: Result, findings: Sequence[Finding], examples: Sequence[Example], required: bool
) -> tuple[Scope, str] | None:
    """Returns the first that meets the hypotheses. A `required` one that does not is an error in the checker."""
    goal, featured = findings[0].goal, None
    names = [finding.goal.name or "ratio" for finding in findings]
    table = Table("Full-size runs inside the hypotheses", ["run", "W1", "m", "n", "T", "flips", *names], [])
    informative = dict.fromkeys(job.claim.trivial, False)
    for example in examples:
        if example.merged_within < np.inf and goal.setting != PAPER:
            continue  # merging is exact for plain descent with a ReLU
        trial = Trial(scope := example.scope(goal))
        if trial.excess(goal)[0] > 0:
            if required and goal.setting == PAPER:
                raise ValueError(f"{example.label} is outside the hypotheses: {blocked_by(goal, scope)}. Widen it.")
            continue
        for finding in findings:
            finding.record(trial, example.net.kind)
            if not trial.outcome(finding.goal)[0][0] and not finding.violation:
                finding.settle(*_confirm(finding.goal, example, trial), "violation")
            if (trivial := job.claim.trivial.get(finding.goal.name)) is not None:
                bound = scope.value(finding.goal.conclusion.sides[1]).max()
                informative[finding.goal.name] |= bool(
                    bound < scope.value(goal.expand(parse_expression(trivial))).max()
                )
        flips = scope.view.run.flips if "eta" in scope.parameters else None
        ratios = [trial.tightness(finding.goal)[0] for finding in findings]
        sizes = [float(example.net.width), float(example.sample.size), example.steps, flips and float(flips)]
        table.rows.append(
            [example.label, example.net.kind, *sizes, *(float(r) if r > -np.inf else None for r in ratios)]
        )
        featured = featured or (scope, example.label)
    result.tables += [table] if table.rows else []
    for conclusion in result.conclusions:
        conclusion.uninformative = bool(table.rows) and not informative.get(conclusion.name, True)
    if any(example.net.width > 1e15 for example in examples) and table.rows:
        result.remarks.append(
            "At such widths the bounds are loose: the full-size runs show that the hypotheses can be met, and the "
            "power of the check comes from the small adversarial instances."
        )
    return featured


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
