"""The data behind a result's plots."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from lemmacheck.bounds.formula import Name
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Instance, Scope
from lemmacheck.verification.harness.evidence.demands import demands
from lemmacheck.verification.harness.result import Plot, Series
from lemmacheck.verification.harness.search.finding import Finding

_POINTS = 120


def series(label: str, x: Any, y: Any, points: bool = False) -> Series:
    x, y = np.asarray(x, float), np.asarray(y, float)
    kept = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(kept) > _POINTS:
        kept = kept[np.unique(np.geomspace(1, len(kept), _POINTS).round().astype(int) - 1)]
    return Series(label, x[kept].tolist(), y[kept].tolist(), points)


def against_time(goal: Goal, scope: Scope, featured: str) -> list[Plot]:
    """Both sides at each step, at the example and neuron where that step has least room."""
    conclusion = goal.conclusion
    gap, *both = np.broadcast_arrays(scope.gap(conclusion), *scope.aligned(conclusion, *conclusion.sides))
    steps = gap.shape[1]
    if steps < 2:
        return []
    worst = gap[0].reshape(steps, -1).argmin(1)
    lines = [
        series(
            text(side), goal.domain.first_step + np.arange(steps), values[0].reshape(steps, -1)[np.arange(steps), worst]
        )
        for side, values in zip(goal.show.sides, both, strict=True)
    ]
    return [Plot(f"{goal.name or 'Both sides'}, on {featured}", "step t", "value", lines)]


def against_width(findings: Sequence[Finding], featured: Scope | None) -> list[Plot]:
    lines = [
        series(
            entry.goal.name or "largest ratio",
            [10.0**decade for decade in decades],
            [entry.by_width[k] for k in decades],
        )
        for entry in findings
        if len(decades := sorted(entry.by_width)) > 2
    ]
    if not lines:
        return []
    marks, goal = {}, findings[0].goal
    if featured is not None:
        fixed = [name for name in goal.symbols if name not in _MOVES_WITH_WIDTH and not _varies(goal, name)]
        values = {name: float(featured.value(goal.expand(Name(name))).flat[0]) for name in fixed}
        needed = [demand.width for demand in demands(goal, values) if 2 < demand.width < np.inf]
        marks = {"demanded for the featured instance": needed[0]} if needed else {}
    return [Plot("Largest ratio found at each width", "width m", "ratio", lines, log_x=True, x_marks=marks)]


_MOVES_WITH_WIDTH = ("R1",)


def _varies(goal: Goal, name: str) -> bool:
    return bool(goal.axes(Name(name)) or getattr(goal.domain.symbols.get(name), "arguments", 0))


def against_delta(goal: Goal, instance: Instance) -> list[Plot]:
    """For a goal that bounds an exact failure probability."""
    name = next((name for name in ("log_inv_delta", "delta") if name in instance), None)
    if name is None:
        return []
    deltas = np.geomspace(1e-6, 0.999, 60)
    varied = {key: np.repeat(values, len(deltas), 0) for key, values in instance.items()}
    scope = Scope.of(goal, {**varied, name: deltas if name == "delta" else -np.log(deltas)})
    failure, budget = (np.broadcast_to(scope.value(side).ravel(), deltas.shape) for side in goal.conclusion.sides)
    lines = [
        series("exact failure probability", deltas, np.where(failure > 1e-30, failure, np.nan)),
        series("allowed", deltas, budget),
    ]
    return [Plot("Failure probability on the tightest instance", "delta", "probability", lines, True, True)]
