"""A hidden constant on runs that a checker builds: the ratio of the sides must level off, and a control's must not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from lemmacheck.bounds.formula import Call, parse_expression, walk
from lemmacheck.verification.harness.arrays import Floats
from lemmacheck.verification.harness.claims.domain import FullSize, TableCell
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.reading import read
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.describe import measure_hypotheses
from lemmacheck.verification.harness.evidence.full_size import require_instances, width_of
from lemmacheck.verification.harness.evidence.hidden.ratios import with_logs, without_logs
from lemmacheck.verification.harness.evidence.hidden.trends import FITTED, hidden_power, keeps_rising, slope
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.plots import series
from lemmacheck.verification.harness.evidence.verdict import blocked_by, count_instances, kinds_and_width
from lemmacheck.verification.harness.result import Mutant, Plot, Result, Table
from lemmacheck.verification.harness.search.coverage import Span, joined, spans
from lemmacheck.verification.harness.search.trial import Trial

_COLUMNS = ["along", "range", "slope of the left side", "slope of the ratio", "slope of the control's ratio"]
_POWERS = [step / 20 for step in range(1, 81)]  # by which a bound is made smaller, to see what else would pass


@dataclass(frozen=True)
class Rate:
    """Examples along which the formula `along` increases; those with the same value of it are averaged.

    `control` is a nearby statement that is false, and that the same test must reject on the same runs.
    """

    along: str
    examples: Sequence[FullSize]
    control: str
    label: str = ""

    @property
    def name(self) -> str:
        return self.label or self.along


Rates = Callable[[int, str], Sequence[Rate]]  # of the seed and the effort


class Curve(NamedTuple):
    """The mean sides of a statement at each value of what a rate is along."""

    x: Floats
    left: Floats
    right: Floats

    @property
    def ratio(self) -> Floats:
        return needed_constant(self.left, self.right)


def needed_constant(small: Floats, great: Floats) -> Floats:
    """The ratio of the sides. It is 0 where no positive side calls for a constant, and infinite where none helps."""
    unless_positive = np.where(small <= great, 0, np.inf)
    ratio = np.where(great > 0, np.maximum(small, 0) / great, unless_positive)
    return np.where(np.isfinite(small) & np.isfinite(great), ratio, np.nan)


def worst_sides(goal: Goal, scope: Scope) -> tuple[float, float]:
    """The smaller and the greater side where their ratio is largest. A bound such as log(t)/t may be 0 at t = 1."""
    small, great = np.broadcast_arrays(*scope.aligned(goal.conclusion, *goal.conclusion.sides))
    ratios = needed_constant(small, great)
    if ratios.shape[1] > 1:
        ratios[:, 0] = np.where(np.isfinite(ratios[:, 0]), ratios[:, 0], 0)
    place = ratios.argmax()
    return float(small.flat[place]), float(great.flat[place])


def _curve(goal: Goal, rate: Rate, scopes: Sequence[Scope]) -> Curve:
    along = np.array([scope.value(goal.expand(parse_expression(rate.along))).item() for scope in scopes])
    x = np.unique(along)
    if len(x) < FITTED or x[0] <= 0:
        raise ValueError(f"A rate needs at least {FITTED} positive values of {rate.along}, and got {x.tolist()}.")
    sides = np.array([worst_sides(goal, scope) for scope in scopes])
    left, right = np.array([sides[along == value].mean(0) for value in x]).T
    return Curve(x, left, right)


def _growth(goal: Goal, along: str, curve: Curve) -> str:
    """How the ratio grows, in words; empty if it does not."""
    x, ratio = curve.x, curve.ratio
    if keeps_rising(x, ratio):
        listed = ", ".join(f"{value:.3g}" for value in ratio)
        return f"the ratio of the sides is {listed} from {along} = {x[0]:.4g} to {x[-1]:.4g}, and does not level off"
    has_logs = any(isinstance(part, Call) and part.op == "log" for part in walk(goal.conclusion.sides[1]))
    if has_logs and (power := hidden_power(*curve)):
        return f"the ratio of the sides grows like ({along})^{power:.2f}, which logarithms hide in this range only"
    return ""


def _also_passes(goal: Goal, rate: Rate, scopes: Sequence[Scope]) -> str:
    """The smaller bounds that the same test accepts: by a power of what the rate is along, or without logarithms."""
    curve, bare = _curve(goal, rate, scopes), without_logs(goal)
    smaller = {power: curve._replace(right=curve.right / curve.x**power) for power in _POWERS}
    passes = max(takewhile(lambda power: not _growth(goal, rate.along, smaller[power]), _POWERS), default=0)
    level = max(takewhile(lambda power: not keeps_rising(curve.x, smaller[power].ratio), _POWERS), default=0)
    along = rate.along if rate.along.isidentifier() else f"({rate.along})"
    sentence = f"Along {rate.name}, from {curve.x[0]:,.6g} to {curve.x[-1]:,.6g}, "
    if level:
        sentence += f"the ratio of the sides would not rise even with the bound divided by {along}**{level}."
    else:
        sentence += f"the ratio of the sides would rise with the bound divided by {along}**{_POWERS[0]}."
    if passes < level:
        sentence += (
            " A second test fits each side by a power times logarithms, and compares the powers. It would fail the "
            f"bound divided by {along}**{_POWERS[_POWERS.index(passes) + 1 if passes else 0]}, but it trusts a fit to "
            f"{len(curve.x)} points."
        )
    if bare:
        fails = _growth(bare, rate.along, _curve(bare, rate, scopes))
        sentence += f" The bound without its logarithms would {'fail' if fails else 'pass'}."
    return sentence


def _row(rate: Rate, claim: Curve, control: Curve) -> list[TableCell]:
    slopes = [slope(claim.x, y) for y in (claim.left, claim.ratio, control.ratio)]
    span = f"{claim.x[0]:.4g} to {claim.x[-1]:.4g}"
    return [rate.name, span, *(round(each, 3) if np.isfinite(each) else None for each in slopes)]


def _plot(rate: Rate, claim: Curve, control: Curve) -> Plot:
    lines = [series("claim", claim.x, claim.ratio), series("control", control.x, control.ratio)]
    return Plot(f"The ratio along {rate.name}", rate.along, "left / right", lines, log_x=True, log_y=True)


def _scopes(job: Job, goal: Goal, rate: Rate) -> list[Scope]:
    """The runs of a rate keep their own data under any setting, and each has a seed of its own."""
    for example in require_instances(rate.examples, "A Rate's `examples`"):
        example.suits(goal)
    count = len(rate.examples)
    return [example.scope(goal, job.seed * count + index) for index, example in enumerate(rate.examples)]


def run_rates(job: Job, result: Result, goal: Goal, rates: Sequence[Rate]) -> None:
    """`goal` has its hidden logarithms written out."""
    if not isinstance(rates, list | tuple) or not rates or not all(isinstance(rate, Rate) for rate in rates):
        raise ValueError(f"rates= gave {rates!r:.60}. It must give a list of at least one Rate.")
    table = Table("Log-log slopes over the upper half of each range", [*_COLUMNS], [])
    problems, kinds = list[str](), Counter[str]()
    coverage: dict[str, Span] = {}
    for rate in rates:
        (stated,) = read(replace(job.claim, show=rate.control), goal.domain, goal.setting).goals
        scopes = _scopes(job, goal, rate)
        for example, scope in zip(rate.examples, scopes, strict=True):
            if Trial(scope).excess(goal)[0] > 0:
                result.verdict = "vacuous"
                result.summary = f"{example.label} is outside the hypotheses: {blocked_by(goal, scope)}."
                return
            kinds[example.kind] += 1
            result.max_width = max(result.max_width or 0, width_of(scope) or 0) or None
        false = with_logs(goal, stated.show, job.claim.up_to)
        claim, control = _curve(goal, rate, scopes), _curve(false, rate, scopes)
        coverage = reduce(joined, (spans(goal, scope, np.array([0])) for scope in scopes), coverage)
        rejected = _growth(false, rate.along, control)
        if growth := _growth(goal, rate.along, claim):
            problems.append(growth)
        elif not rejected:
            problems.append(f"the control {rate.control} also passes along {rate.name}, so the range is too short")
        else:
            result.also_passes.append(_also_passes(goal, rate, scopes))
            result.remarks.append(f"The control along {rate.name} is {rate.control}. It is rejected: {rejected}.")
        table.rows.append(_row(rate, claim, control))
        result.mutants.append(
            Mutant(f"control along {rate.name}: {rate.control}", "rejected" if rejected else "survived")
        )
        result.plots.append(_plot(rate, claim, control))
        if not result.featured:
            measure_hypotheses(result, goal, scopes[-1], rate.examples[-1].label)
    result.tables.append(table)
    count_instances(result, kinds)
    result.evaluations = kinds.total()
    result.coverage = {name: list(span) for name, span in coverage.items()}
    result.verdict = "inconclusive" if problems else "consistent"
    if problems:
        result.summary = (
            f"Not settled: {'; '.join(problems)}. If the ratio does level off, a longer range will show it."
        )
    else:
        along = " or ".join(dict.fromkeys(rate.along for rate in rates))
        result.summary = (
            f"On {kinds.total()} runs inside the hypotheses{kinds_and_width(result)} the ratio of the sides does not "
            f"keep rising along {along}, and each control is rejected."
        )
    if job.claim.probability:
        result.remarks.append("This check does not test the stated probability: it takes the runs as they are given.")
