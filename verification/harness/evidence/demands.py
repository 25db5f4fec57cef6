"""The width that a claim's hypotheses demand, with every other symbol held at a given value."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lemmacheck.bounds.formula import Comparison, Expression, Name, names, parse_expression, substitute
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.reals import REALS
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.trial import Trial

_WIDEST = 1e150
_GRID, _REFINEMENTS = 400, 4  # which finds the least width to seven digits
_ROOM = 1.01


@dataclass(frozen=True)
class Demand:
    hypothesis: str
    text: str
    width: float  # the least from which it holds; inf if no width helps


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


def _width_unit(goal: Goal) -> tuple[str, int]:
    """The name of the width, and what it is a multiple of."""
    width = goal.domain.width
    assert width is not None
    return width, goal.domain.parameters[width].multiple_of or 1


def demands(goal: Goal, values: Mapping[str, float | str]) -> list[Demand]:
    """Greatest first. A value may be a formula in the width. Hypotheses about symbols with no value are left out."""
    width, unit = _width_unit(goal)
    formulas: dict[str, Expression] = {name: parse_expression(v) for name, v in values.items() if isinstance(v, str)}
    numbers = {name: value for name, value in values.items() if not isinstance(value, str) and name != width}
    where = {name: formula for name, formula in goal.where.items() if name not in numbers} | formulas
    written = [(part.hypothesis.name, part.comparison) for part in goal.given]
    found = []
    for name, comparison in _eliminated(written, {*values, *where, width}):
        expanded = comparison.map(lambda side: substitute(side, where))
        if set(names(expanded)) <= {*numbers, width}:
            plain = replace(goal, domain=REALS, given=(), show=expanded, where={})
            found.append(Demand(name, text(comparison), _least_width(plain, width, unit, numbers)))
    return sorted(found, key=lambda demand: -demand.width)


def admitted_width(goal: Goal, values: Mapping[str, float | str]) -> int:
    """A legal width, one per cent above the least that the hypotheses demand."""
    _, unit = _width_unit(goal)
    return unit * math.ceil(_ROOM / unit * demands(goal, values)[0].width)


def _least_width(goal: Goal, width: str, least: float, numbers: Mapping[str, float]) -> float:
    low, high = float(least), _WIDEST
    others = {name: np.full(_GRID, float(value)) for name, value in numbers.items()}
    for _ in range(_REFINEMENTS):
        widths = np.geomspace(low, high, _GRID)
        with np.errstate(all="ignore"):
            excess = Trial(Scope.of(goal, {width: widths, **others})).excess_of(goal.conclusion)
        failing = np.flatnonzero(excess > 0)
        if not len(failing):
            return low
        if failing[-1] == _GRID - 1:
            return np.inf
        low, high = widths[failing[-1]], widths[failing[-1] + 1]
    return float(high)
