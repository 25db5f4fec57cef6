"""Turns a model of the abstraction into a point at which the original formulas are true, in round numbers if it can."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from lemmacheck.bounds.formula import Comparison
from lemmacheck.verification.harness.prover.abstraction import Abstraction
from lemmacheck.verification.harness.prover.equations import solutions
from lemmacheck.verification.harness.prover.point import Point, algebraic
from lemmacheck.verification.harness.prover.rounding import DIGITS, rounded
from lemmacheck.verification.harness.prover.search import Search
from lemmacheck.verification.harness.prover.solver import Model, approximate

ROUND = [Fraction(number) for number in ("1", "0", "2", "-1", "1/2", "4", "3", "-2", "10", "1/4", "1/10", "3/5", "100")]


@dataclass(frozen=True)
class Goal:
    """Comparisons that must all be true at the point."""

    comparisons: Sequence[Comparison]
    names: Sequence[str]
    search: Search

    def point_near(self, model: Model) -> Point | None:
        return next((point for point in self._candidates(model) if self._confirmed(point)), None)

    def simplest(self, point: Point) -> Point:
        """Swaps one coordinate at a time for a rounder one, while the comparisons stay true."""
        near = {name: point.midpoint(name) for name in self.names}
        solved, best, ties = solutions(self.comparisons, near), point, self._ties(point) or []
        for name in [name for name in self.names if name not in solved] * 2:
            for number in (*ROUND, *(rounded(near[name], digits) for digits in DIGITS[:4])):
                trial = Point({**best.values, **solved, name: number})
                if self._ties(trial) in ([], ties) and _cost(trial) < _cost(best):
                    best = trial
        return best if self._confirmed(best) else point

    def _candidates(self, model: Model) -> Iterator[Point]:
        exact = dict(zip(self.names, model, strict=False))
        near = {name: approximate(value) for name, value in exact.items()}
        solved = solutions(self.comparisons, near)
        rational = all(isinstance(value, Fraction) for value in exact.values())
        if rational:
            yield Point(near)
        for digits in DIGITS[:5]:
            yield Point({**{name: rounded(value, digits) for name, value in near.items()}, **solved})
        values = {name: v if isinstance(v, Fraction) else algebraic(name, v) for name, v in exact.items()}
        if solved:
            yield Point({**values, **solved})
        if not rational:
            yield Point(values)

    def _ties(self, point: Point) -> list[Comparison] | None:
        """The comparisons that ball arithmetic cannot decide, or None if it finds a false one."""
        ties = []
        for comparison in self.comparisons:
            if (truth := point.truth(comparison)) is False:
                return None
            if truth is None:
                ties.append(comparison)
        return ties

    def _confirmed(self, point: Point) -> bool:
        """Ball arithmetic decides what it can. A tie, such as sqrt(2)**2 == 2, is proved with the numbers put in."""
        ties = self._ties(point)
        return ties is not None and all(self._proved(point, tie.map(point.closed)) for tie in ties)

    def _proved(self, point: Point, comparison: Comparison) -> bool:
        denial = Abstraction(point.root_conditions(), [comparison]).denying(comparison)
        return all(map(self.search.impossible, [*(condition.failure for condition in denial.conditions), denial]))


def _cost(point: Point) -> tuple[int, int]:
    """How many coordinates are irrational, then how long they all are to write."""
    texts = point.texts().values()
    return sum(not text.strip("-").replace("/", "").isdigit() for text in texts), sum(map(len, texts))
