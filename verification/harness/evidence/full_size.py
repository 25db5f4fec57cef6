"""Holds a claim against full-size runs, and tabulates them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lemmacheck.bounds.formula import parse_expression
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Instance, Scope
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.verdict import blocked_by
from lemmacheck.verification.harness.result import Result, Table
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.witnesses.judge import Ruling, judge
from lemmacheck.verification.models.setting import PAPER
from lemmacheck.verification.models.shallow.examples import Example

_CONFIRMABLE = 3e6  # rows x inputs x dimension x steps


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
