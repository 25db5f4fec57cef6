"""The width that a claim's hypotheses demand, with every other symbol held at a given value."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lemmacheck.bounds import Claim
from lemmacheck.bounds.formula import Comparison, Expression, Name, names, parse_expression, substitute
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.reading import read
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.models.basic.scalars import scalars

_WIDEST = 1e150


@dataclass(frozen=True)
class Demand:
    hypothesis: str
    text: str
    width: float  # the least m from which it holds; inf if no width helps


def _eliminated(comparisons: Sequence[tuple[str, Comparison]], known: set[str]) -> list[tuple[str, Comparison]]:
    """With a <= R and R <= b for an unknown R, some R exists exactly when a <= b."""
    ordered = [(name, *part.sides) for name, part in comparisons if part.op not in ("==", "!=")]
    chained = [
        (name, Comparison("<=", low, high))
        for name, low, middle in ordered
        for _, same, high in ordered
        if isinstance(middle, Name) and middle == same and middle.name not in known
    ]
    return [*comparisons, *chained]


def demands(goal: Goal, values: Mapping[str, float | str]) -> list[Demand]:
    """Greatest first. A value may be a formula in m. Hypotheses about symbols with no value are left out."""
    formulas: dict[str, Expression] = {name: parse_expression(v) for name, v in values.items() if isinstance(v, str)}
    numbers = {name: value for name, value in values.items() if not isinstance(value, str) and name != "m"}
    where = {name: formula for name, formula in goal.where.items() if name not in numbers} | formulas
    written = [(part.hypothesis.name, part.comparison) for part in goal.given]
    found = []
    for name, comparison in _eliminated(written, {*values, *where, "m"}):
        expanded = comparison.map(lambda side: substitute(side, where))
        if set(names(expanded)) <= {*numbers, "m"}:
            plain = replace(goal, domain=scalars, given=(), show=expanded, where={})
            found.append(Demand(name, text(comparison), _least_width(plain, numbers)))
    return sorted(found, key=lambda demand: -demand.width)


def admitted_width(claim: Claim, values: Mapping[str, float | str]) -> int:
    """An even width, one per cent above the least that the claim demands."""
    return 2 * math.ceil(0.505 * demands(read(claim)[0], values)[0].width)


def _least_width(goal: Goal, numbers: Mapping[str, float]) -> float:
    low, high = 2.0, _WIDEST
    for _ in range(4):
        widths = np.geomspace(low, high, 400)
        instance = {"m": widths, **{name: np.full(len(widths), float(value)) for name, value in numbers.items()}}
        with np.errstate(all="ignore"):
            failing = np.flatnonzero(Trial(Scope.of(goal, instance)).excess_of(goal.conclusion) > 0)
        if not len(failing) or failing[-1] == len(widths) - 1:
            return np.inf if len(failing) else low
        low, high = widths[failing[-1]], widths[failing[-1] + 1]
    return float(high)
