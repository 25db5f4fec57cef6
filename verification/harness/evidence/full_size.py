"""Holds a claim against full-size instances, and tabulates them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lemmacheck.bounds.formula import parse_expression
from lemmacheck.verification.harness.claims.domain import FullSize, TableCell
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.verdict import blocked_by
from lemmacheck.verification.harness.result import Result, Table
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.witnesses.judge import Ruling, judge

_LOOSE_WIDTH = 1e15


class Featured(NamedTuple):
    """The instance on which a result's hypotheses are measured, and its plots drawn."""

    scope: Scope
    label: str


def width_of(scope: Scope) -> float | None:
    name = scope.domain.width
    return float(scope[name][0]) if name else None


def require_instances(entries: object, argument: str) -> Sequence[FullSize]:
    if not isinstance(entries, list | tuple) or not all(hasattr(entry, "suits") for entry in entries):
        raise ValueError(f"{argument} gave {entries!r:.60}. It must give a list, each an Example or an Instance.")
    return entries


def _settle(finding: Finding, example: FullSize, scope: Scope) -> None:
    if (values := example.confirmable(scope)) is not None:
        finding.settle(values, judge(finding.goal, values), example.kind)
    else:
        reason = f"floats report a violation on {example.label}, which is too large to confirm"
        finding.settle({}, Ruling("undecided", reason), example.kind)


def _is_informative(goal: Goal, trivial: str, scope: Scope) -> bool:
    return bool(scope.value(goal.bound.sides[1]).max() < scope.value(goal.expand(parse_expression(trivial))).max())


def _row(example: FullSize, trial: Trial, goals: Sequence[Goal]) -> tuple[Mapping[str, TableCell], list[TableCell]]:
    ratios = (trial.tightness(goal)[0] for goal in goals)
    return {"run": example.label, **example.columns(trial.scope)}, [float(r) if r > -np.inf else None for r in ratios]


def run_examples(
    job: Job, result: Result, findings: Sequence[Finding], examples: Sequence[FullSize], required: bool
) -> Featured | None:
    """Returns the first that meets the hypotheses. A `required` one that does not is an error in the checker."""
    first, met, rows = job.goals[0], list[Featured](), []
    for example in (example for example in examples if example.suits(first)):
        trial = Trial(scope := example.scope(first, job.seed))
        if trial.excess(first)[0] > 0:
            if required and first.setting.is_default:
                raise ValueError(f"{example.label} is outside the hypotheses: {blocked_by(first, scope)}. Change it.")
            continue
        for finding in findings:
            finding.record(trial, example.kind)
            if not trial.outcome(finding.goal).passed[0] and not finding.violation:
                _settle(finding, example, scope)
        rows.append(_row(example, trial, job.goals))
        met.append(Featured(scope, example.label))
    if not met:
        return None
    headings = list(dict.fromkeys(heading for described, _ in rows for heading in described))
    cells = [[*map(described.get, headings), *ratios] for described, ratios in rows]
    columns = [*headings, *(f"{goal.name}: ratio of the sides".removeprefix(": ") for goal in job.goals)]
    result.tables.append(Table("Full-size runs inside the hypotheses", columns, cells))
    for conclusion, goal in zip(result.conclusions, job.goals, strict=True):
        if trivial := job.claim.trivial.get(goal.name):
            conclusion.uninformative = not any(_is_informative(goal, trivial, entry.scope) for entry in met)
    if any((width_of(entry.scope) or 0) > _LOOSE_WIDTH for entry in met):
        result.remarks.append(
            "At such widths the bounds are loose: the full-size runs show that the hypotheses can be met, and the "
            "power of the check comes from the small adversarial instances."
        )
    return met[0]
