"""Claims with a hidden constant: the ratio of the two sides must not grow, and a control's must."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lemmacheck.bounds.formula import Call, Comparison, parse_expression
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.reading import read
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.describe import measure_hypotheses
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.plots import series
from lemmacheck.verification.harness.evidence.verdict import blocked_by
from lemmacheck.verification.harness.result import Mutant, Plot, Result, Table
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.models.shallow.examples import Example

GROWTH = 0.1  # the largest slope of log(left / right) that counts as no growth
FITTED = 3  # the slope is fitted on the upper half of the range, and on at least this many points


@dataclass(frozen=True)
class Rate:
    """Examples along which the formula `along` increases; those with the same value of it are averaged.

    `control` is a nearby statement that is false, and that the same test must reject on the same runs.
    """

    along: str
    examples: Sequence[Example]
    control: str
    label: str = ""


def with_logs(goal: Goal, comparison: Comparison, logs: str) -> Goal:
    small, great = comparison.sides
    return replace(goal, show=Comparison("<=", small, Call("*", (great, parse_expression(logs)))))


def worst_sides(goal: Goal, scope: Scope) -> tuple[float, float]:
    """The smaller and the greater side where their ratio is largest."""
    small, great = np.broadcast_arrays(*scope.aligned(goal.conclusion, *goal.conclusion.sides))
    place = (small / great).argmax()
    return float(small.flat[place]), float(great.flat[place])


def _slope(x: Any, y: Any) -> float:
    top = max(FITTED, (len(x) + 1) // 2)
    x, y = np.log(x[-top:]), np.log(y[-top:])
    return float((x - x.mean()) @ (y - y.mean()) / ((x - x.mean()) @ (x - x.mean())))


def _curves(goals: Sequence[Goal], rate: Rate, scopes: Sequence[Scope]) -> tuple[Any, Any]:
    """The values of the parameter, and for each the mean sides of each goal: (points,), (points, goals, 2)."""
    along = np.array([scope.value(goals[0].expand(parse_expression(rate.along))).item() for scope in scopes])
    x = np.unique(along)
    if len(x) < FITTED or x[0] <= 0:
        raise ValueError(f"A rate needs at least {FITTED} positive values of {rate.along}, and got {x.tolist()}.")
    both = np.array([[worst_sides(goal, scope) for goal in goals] for scope in scopes])
    return x, np.array([both[along == value].mean(0) for value in x])


def check_rates(job: Job, result: Result, goals: Sequence[Goal], rates: Sequence[Rate]) -> None:
    if len(goals) > 1 or not rates or goals[0].domain.name != "runs":
        raise ValueError("A rate check takes one conclusion over runs, and at least one Rate.")
    goal = with_logs(goals[0], goals[0].show, job.claim.up_to)
    columns = [
        "along",
        "range",
        "slope of the left side",
        "slowest that would pass",
        "growth of the ratio",
        "growth of the control",
    ]
    table, problems, kinds = Table("Slopes over the upper half of each range", columns, []), [], Counter[str]()
    for rate in rates:
        (control,) = read(replace(job.claim, show=rate.control), goal.setting)
        control, name = with_logs(goal, control.show, job.claim.up_to), rate.label or rate.along
        scopes = [example.scope(goal) for example in rate.examples]
        for example, scope in zip(rate.examples, scopes, strict=True):
            if Trial(scope).excess(goal)[0] > 0:
                result.verdict = "vacuous"
                result.summary = f"{example.label} is outside the hypotheses: {blocked_by(goal, scope)}."
                return
            kinds[example.net.kind] += 1
            result.max_width = max(result.max_width or 0, float(example.net.width))
        x, sides = _curves([goal, control], rate, scopes)
        ratios = sides[..., 0] / sides[..., 1]
        growth, rejected = _slope(x, ratios[:, 0]), _slope(x, ratios[:, 1])
        if not growth <= GROWTH:
            problems.append(f"the ratio of the sides grows like ({rate.along})^{growth:.2f}")
        elif not rejected > GROWTH:
            problems.append(f"the control {rate.control} also passes along {name}, so the range is too short to tell")
        slopes = [_slope(x, sides[:, 0, 0]), _slope(x, sides[:, 0, 1]) + GROWTH, growth, rejected]
        table.rows.append(
            [name, f"{x[0]:.4g} to {x[-1]:.4g}", *(round(s, 3) if np.isfinite(s) else None for s in slopes)]
        )
        result.mutants.append(
            Mutant(f"control along {name}: {rate.control}", "rejected" if rejected > GROWTH else "survived")
        )
        middle, step = np.sqrt(x[1:] * x[:-1]), np.diff(np.log(x))
        lines = [
            series(label, middle, np.diff(np.log(ratios[:, k])) / step) for k, label in enumerate(("claim", "control"))
        ]
        lines.append(series("most that passes", middle, np.full(len(middle), GROWTH)))
        result.plots.append(Plot(f"Local slope of left / right along {name}", rate.along, "slope", lines, log_x=True))
        if not result.featured:
            measure_hypotheses(result, goal, scopes[-1], rate.examples[-1].label)
    result.tables.append(table)
    result.instances, result.evaluations, result.networks = kinds.total(), kinds.total(), dict(kinds)
    result.verdict = result.conclusions[0].verdict = "inconclusive" if problems else "consistent"
    along = " or ".join(dict.fromkeys(rate.along for rate in rates))
    result.summary = (
        f"Not settled: {'; '.join(problems)}. Only a family with an infinite limit refutes a hidden constant."
        if problems
        else f"On {kinds.total()} runs inside the hypotheses (W1: {', '.join(kinds)}; "
        f"width up to {result.max_width:.2g}) the "
        f"ratio of the sides does not grow along {along}, and each "
        "control is rejected. No finite run settles a hidden constant."
    )
    if job.claim.probability:
        result.remarks.append("The runs are inside the events of the proof. The probability of those is checked apart.")
