"""Searches a claim with a hidden constant for the worst ratio of its sides, and asks whether that keeps rising."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lemmacheck.bounds.formula import Name
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.arrays import Floats, Values
from lemmacheck.verification.harness.claims.domain import TableCell
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.reading import Reading
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.describe import measure_hypotheses
from lemmacheck.verification.harness.evidence.hidden.extremes import Extent, Survey, held_back
from lemmacheck.verification.harness.evidence.hidden.growth import Curve, RateGrowth
from lemmacheck.verification.harness.evidence.hidden.ratios import (
    RatioTrial,
    inside_logs,
    with_constant,
    with_fixed_loss,
    without_logs,
)
from lemmacheck.verification.harness.evidence.hidden.trends import FITTED, least_power
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.plots import series
from lemmacheck.verification.harness.evidence.verdict import conclude
from lemmacheck.verification.harness.result import Plot, Result, Table
from lemmacheck.verification.harness.search.driver import Search
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.witnesses.judge import numbers_read

LARGEST_CONSTANT = 10**8  # a greater ratio is not told from an infinite one; the paper's (120 d)^2 is far below it
_WITHOUT_LOGS = 10**100  # the same for the bound without its logarithms, which only has to stay out of reach
_SHARES = (0.25, 0.5, 0.75)  # of the range of a number, in logarithms, to which it is held back
_GAIN = 1.05  # over the last quarter of that range: sqrt(log(m)) gains 15% there, and log(log(m)) 7%
_STEADY = 0.7  # of the gain before. A logarithm keeps all of it, its root 77%, and 1 - 1/log(m) a third
_SMALL_SHARE, _GROWTH_SHARE = 1.0, 2.0  # of the budget, for small instances and for growing ones
_RETRIES = 2  # further searches on the small instances, so that one lucky find is not taken for a rise


class Restraint(NamedTuple):
    """One goal with some numbers held back to each of _SHARES, and last with none."""

    extents: Sequence[Extent]
    goals: Sequence[Goal]

    @classmethod
    def of(cls, goal: Goal, extents: Sequence[Extent]) -> Restraint:
        return cls(extents, [*(held_back(goal, extents, share) for share in _SHARES), goal])

    def curve(self, search: Search, constant: int) -> Curve:
        findings = [search.findings[goal] for goal in self.goals]
        worst = np.maximum.accumulate([max(finding.tightness, 0) * constant for finding in findings])
        found = [(finding.tightest, share) for finding, share in zip(findings, _SHARES, strict=False)]

        def lag(extent: Extent) -> float:
            """How far the worst instances stay behind what this number may be."""
            return sum(share - extent.share_of(values, self.goals[-1]) for values, share in found if values)

        pressing = min(self.extents, key=lag)
        top = findings[-1].tightest
        reached = max(pressing.share_of(top, self.goals[-1]), 1) if top else 1  # evolution goes beyond random draws
        x = np.array([pressing.at(share) for share in (*_SHARES, reached)])
        return Curve(pressing.name, x, worst, _rises(worst), top)


def _rises(worst: Floats) -> bool:
    """Over the last share, or steadily over the earlier ones: the search may lose its way at the very extreme."""
    gains = np.diff(worst)
    steadily = worst[0] > 0 and (worst[1:-1] > _GAIN * worst[:-2]).all() and gains[1] >= _STEADY * gains[0]
    return bool(steadily or worst[-1] > _GAIN * worst[-2])


def why_not_searched(reading: Reading) -> str:
    """Empty for a claim that every instance inside its formulas must meet."""
    if reading.claim.probability or reading.domain.is_random:
        return "it holds only with a probability, and the search would choose the unlucky draw"
    listed = " and ".join(repr(hypothesis.name) for hypothesis in reading.in_words)
    return f"no instance can be checked against {listed}, given only in words" if listed else ""


def _problems(curves: Sequence[Curve], without_logs: Sequence[Curve]) -> Iterator[tuple[str, Curve]]:
    for curve in curves:
        if curve.rising:
            yield f"is {curve}, and does not level off", curve
    for curve in without_logs:
        if curve.rising and len(curve.x) >= FITTED and (power := least_power(curve.x, curve.worst)):
            hidden = f"a power of {power:.2f} or more, which the logarithms hide in this range only"
            yield f"is, without the logarithms, {curve}. That is {hidden}", curve


def search_rate(job: Job, result: Result, stated: Goal) -> None:
    """`stated` has its hidden logarithms written out."""
    rng, free = np.random.default_rng(job.seed), with_constant(stated, LARGEST_CONSTANT)
    fixed = with_fixed_loss(stated, Survey(free, shapes([free]), rng).admitted())
    goal, spaces = with_constant(fixed, LARGEST_CONSTANT), shapes([fixed])
    extents = list(Survey(goal, spaces, rng).extents())
    counts = [each for each in extents if each.name in goal.domain.symbols and goal.domain.symbols[each.name].is_count]
    groups = [group for group in (*([count] for count in counts), extents) if group]
    restraints = [Restraint.of(goal, group) for group in groups]
    bare = [with_constant(each, _WITHOUT_LOGS) for each in filter(None, [without_logs(fixed)])]
    logged = [each for each in extents if text(each.node) in inside_logs(stated)]
    of_bare = [Restraint.of(each, [extent]) for each in bare for extent in logged]

    held = [each for restraint in (*restraints, *of_bare) for each in restraint.goals[:-1]]
    search = job.search([goal, *bare, *held], [], RatioTrial)
    for _ in range(1 + _RETRIES):
        search.run(spaces, _SMALL_SHARE * job.budget)
        curves = [restraint.curve(search, LARGEST_CONSTANT) for restraint in restraints]
        if search.refuted or not any(curve.rising for curve in curves):
            break
    bare_curves = [restraint.curve(search, _WITHOUT_LOGS) for restraint in of_bare]
    if not search.refuted and not any(curve.rising for curve in curves):
        growth = RateGrowth(search.only([goal, *bare]), _GROWTH_SHARE * job.budget)
        growth.run()
        curves += growth.curves(goal, LARGEST_CONSTANT)
        bare_curves += [curve for each in bare for curve in growth.curves(each, _WITHOUT_LOGS)]
    _decide(result, search, curves, list(_problems(curves, bare_curves)))


def _decide(result: Result, search: Search, curves: Sequence[Curve], problems: Sequence[tuple[str, Curve]]) -> None:
    finding, goal = search.own_findings[0], search.goals[0]
    conclude(result, [replace(finding, violation=None, trends=[])])
    if violation := next((each.violation for each in search.own_findings if each.violation), None):
        instance = _feature(result, goal, violation.values)
        result.verdict = "inconclusive"
        result.summary = f"Not settled: the constant would have to be over {LARGEST_CONSTANT:.0e} at {instance}."
    elif problems:
        problem, curve = problems[0]
        result.verdict = "inconclusive"
        result.summary = f"Not settled: the worst ratio of the sides that the search finds {problem}."
        result.summary += f" The last is at {_feature(result, goal, curve.instance)}." if curve.instance else ""
        result.rising = [curve.along for _, curve in problems]
        result.plots += [_plot(curve) for _, curve in problems]
    elif result.verdict == "holds" and finding.tightest:
        _feature(result, goal, finding.tightest)
        result.verdict = "consistent"
        result.summary = (
            f"On the {result.instances:,} instances that the search found inside the hypotheses the ratio of the sides "
            f"is at most {max(finding.tightness, 0) * LARGEST_CONSTANT:.3g}, and does not keep rising with any size."
        )
        result.also_passes.append(
            f"The search would also have passed a constant of up to {LARGEST_CONSTANT:.0e}, and a ratio that gains "
            f"under {_GAIN - 1:.0%} over the last quarter of each range, in logarithms."
        )
    if curves:
        rows: list[list[TableCell]] = [
            [curve.along, float(curve.x[-1]), float(curve.worst[-1]), "yes" if curve.rising else "no"]
            for curve in curves
        ]
        result.tables.append(
            Table(
                "The worst ratio that the search found", ["along", "up to", "ratio of the sides", "still rising"], rows
            )
        )


def _feature(result: Result, goal: Goal, values: Values) -> str:
    """Shows the instance on the result, and returns its numbers in words."""
    scope, domain = Scope.of(goal, values), goal.domain
    measure_hypotheses(result, goal, scope, "the instance with the worst ratio")
    numbers = [node for node in goal.numbers_in(goal.conclusion) if isinstance(node, Name) and not goal.axes(node)]
    shown = {name: str(size) for name, size in domain.sizes_of(values).items()}
    shown |= {node.name: f"{scope.value(node).item():.7g}" for node in numbers}
    scope.gap(goal.conclusion)  # which reads the parameters that matter
    result.tightest = {**(domain.describe(scope) if domain.describe else numbers_read(scope, [*values])), **shown}
    return ", ".join(f"{name} = {value}" for name, value in result.tightest.items())


def _plot(curve: Curve) -> Plot:
    line = series("worst ratio", curve.x, curve.worst)
    return Plot(f"The worst ratio against {curve.along}", curve.along, "left / right", [line], log_x=True, log_y=True)
