"""The data behind a result's plots."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.bounds.formula import Name
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.premises import bound_of
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.demands import demands
from lemmacheck.verification.harness.result import Plot, Series
from lemmacheck.verification.harness.search.finding import Finding

_POINTS = 120
_DELTAS = np.geomspace(1e-6, 0.999, 60)
_LEAST_PROBABILITY = 1e-30  # a logarithmic axis that went lower would flatten the rest


def series(label: str, x: ArrayLike, y: ArrayLike, points: bool = False) -> Series:
    across, up = np.asarray(x, float), np.asarray(y, float)
    kept = np.flatnonzero(np.isfinite(across) & np.isfinite(up))
    if len(kept) > _POINTS:
        kept = kept[np.unique(np.geomspace(1, len(kept), _POINTS).round().astype(int) - 1)]
    return Series(label, across[kept].tolist(), up[kept].tolist(), points)


def against_time(goal: Goal, scope: Scope, featured: str) -> list[Plot]:
    """Both sides at each step, at the index where that step has least room."""
    conclusion = goal.bound
    gap, *both = np.broadcast_arrays(scope.gap(conclusion), *scope.aligned(conclusion, *conclusion.sides))
    if gap.shape[1] < 2:
        return []
    steps = np.arange(gap.shape[1])
    worst = gap[0].reshape(len(steps), -1).argmin(1)
    lines = [
        series(text(side), goal.domain.first_step + steps, values[0].reshape(len(steps), -1)[steps, worst])
        for side, values in zip(bound_of(goal.show).sides, both, strict=True)
    ]
    return [Plot(f"{goal.name or 'Both sides'}, on {featured}", "step t", "value", lines)]


def against_width(findings: Sequence[Finding], featured: Scope) -> list[Plot]:
    lines = []
    for finding in findings:
        if len(decades := sorted(finding.by_width)) > 2:
            ratios = [finding.by_width[decade] for decade in decades]
            lines.append(series(finding.goal.name or "largest ratio", [10.0**decade for decade in decades], ratios))
    if not lines:
        return []
    goal = findings[0].goal
    held = [name for name in goal.symbols if _is_held(goal, name)]
    values = {name: float(featured.value(goal.expand(Name(name))).flat[0]) for name in held}
    needed = [demand.width for demand in demands(goal, values) if 2 < demand.width < np.inf]
    marks = {"the least that the hypotheses allow on the instance of their table": needed[0]} if needed else {}
    across = f"width {goal.domain.width}"
    return [Plot("Largest ratio found at each width", across, "ratio of the sides", lines, log_x=True, x_marks=marks)]


def _is_held(goal: Goal, name: str) -> bool:
    """Whether it is one number, which a wider instance would keep."""
    if name in goal.parameters and goal.parameters[name].auxiliary:
        return False
    return name not in goal.measured or not (goal.measured[name].per or goal.measured[name].arguments)


def against_delta(goal: Goal, values: Values) -> list[Plot]:
    """For a goal that bounds an exact failure probability."""
    name = next((name for name in (LOG_INV_DELTA, "delta") if name in values), None)
    if name is None:
        return []
    repeated = {key: np.repeat(entries, len(_DELTAS), 0) for key, entries in values.items()}
    scope = Scope.of(goal, {**repeated, name: _DELTAS if name == "delta" else -np.log(_DELTAS)})
    failure, budget = (np.broadcast_to(scope.value(side).ravel(), _DELTAS.shape) for side in goal.conclusion.sides)
    lines = [
        series("exact failure probability", _DELTAS, np.where(failure > _LEAST_PROBABILITY, failure, np.nan)),
        series("allowed", _DELTAS, budget),
    ]
    if len(lines[0].x) < 2:  # at these sizes the bound is out of reach for any moderate delta
        return []
    return [Plot("Failure probability on the tightest instance", "delta", "probability", lines, log_x=True, log_y=True)]
