"""Turns a model of the abstraction into a point at which the original formulas are true, in round numbers if it can."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from lemmacheck.bounds.formula import Comparison, Name, alternatives, names
from lemmacheck.bounds.solving import solutions
from lemmacheck.verification.harness.balls.ball import precision
from lemmacheck.verification.harness.prover.abstraction import Abstraction
from lemmacheck.verification.harness.prover.irrationals import algebraic, crossing
from lemmacheck.verification.harness.prover.point import Point
from lemmacheck.verification.harness.prover.rationals import rounded
from lemmacheck.verification.harness.prover.reasoner import FULL, Effort, Reasoner
from lemmacheck.verification.harness.prover.solver import Model, Real, Unsettled, approximate

ROUND = [Fraction(number) for number in ("1", "0", "2", "-1", "1/2", "4", "3", "-2", "10", "1/4", "1/10", "3/5", "100")]
WAYS = ("ROUND_UP", "ROUND_DOWN")
SIMPLE_DIGITS = (1, 2, 3, 4, 8)
CANDIDATE_DIGITS = (1, 2, 4, 8, 16)
ROUNDING_DIGITS = (1, 2, 3, 4, 6, 8, 12, 17)
TIE_PRECISION = 8192  # bits; sides that still overlap are equal, or are left undecided


@dataclass(frozen=True)
class Target:
    """Comparisons that must all be true at the point."""

    comparisons: Sequence[Comparison]
    names: Sequence[str]
    reasoner: Reasoner
    _rejected: list[Point] = field(default_factory=list)

    def find(self, effort: Effort = FULL) -> Point | None:
        """A point, or None if there is none. May raise Unsettled.

        Logic is left out at first. Only an `or` that the point then fails is split into its cases.
        """
        plain = [comparison for comparison in self.comparisons if not comparison.is_logical]
        unmet = [comparison for comparison in self.comparisons if comparison.is_logical]
        accept = Target(plain, self.names, self.reasoner).point_near
        try:
            point = self.reasoner.find(Abstraction(plain, self.names), accept, effort)
        except Unsettled:
            if not unmet:
                raise
        else:
            if point is None:
                return None
            unmet = [comparison for comparison in unmet if not point.truth(comparison)]
            if not unmet:
                return point
        return self._find_by_cases(unmet[0], effort)

    def impossible(self, effort: Effort = FULL) -> bool:
        """Whether it is shown that there is no point."""
        try:
            return self.find(effort) is None
        except Unsettled:
            return False

    def roundings(self, near: Mapping[str, Fraction]) -> list[Point]:
        """The roundings of `near` that ball arithmetic alone confirms, shortest first."""
        solved = solutions(self.comparisons, near)
        tried = ({name: rounded(value, digits) for name, value in near.items()} for digits in ROUNDING_DIGITS)
        points = (Point({**values, **solved}) for values in tried)
        return [point for point in points if self._ties(point) == []]

    def point_near(self, model: Model) -> Point | None:
        for point in self._candidates(dict(zip(self.names, model, strict=False))):
            if point not in self._rejected:
                if self._confirmed(point):
                    return point
                self._rejected.append(point)
        return None

    def first_of(self, points: Iterable[Point]) -> Point | None:
        """The first at which ball arithmetic alone shows every comparison to be true."""
        return next((point for point in points if self._ties(point) == []), None)

    def trusted(self, point: Point) -> tuple[str, ...]:
        """The facts that confirming a point needs: none, unless it has ties."""
        alone = replace(self, reasoner=Reasoner(self.reasoner.context))
        alone._confirmed(point)
        return tuple(dict.fromkeys(alone.reasoner.trusted))

    def simplest(self, point: Point) -> Point:
        """Swaps one coordinate at a time for a rounder one, while the comparisons stay true."""
        near = {name: point.midpoint(name) for name in self.names}
        solved = solutions(self.comparisons, near)
        best, ties = point, self._ties(point) or []
        for name in [name for name in self.names if name not in solved] * 2:
            close = [rounded(near[name], digits, way) for digits in SIMPLE_DIGITS for way in WAYS]
            cost = _cost(best)
            for number in dict.fromkeys([*ROUND, *close, near[name].limit_denominator(10)]):
                trial = Point({**best.values, **solved, name: number})
                if self._ties(trial) in ([], ties) and _cost(trial) < cost:
                    best, cost = trial, _cost(trial)
        return best if self._confirmed(best) else point

    def _find_by_cases(self, split: Comparison, effort: Effort) -> Point | None:
        rest = [comparison for comparison in self.comparisons if comparison != split]
        obstacle = None
        for way in alternatives(split):
            try:
                if point := Target([*rest, *way], self.names, self.reasoner).find(effort):
                    return point
            except Unsettled as cause:
                obstacle = cause
        if obstacle:
            raise obstacle
        return None

    def _candidates(self, exact: Mapping[str, Real]) -> Iterator[Point]:
        near = {name: approximate(value) for name, value in exact.items()}
        values = {name: v if isinstance(v, Fraction) else algebraic(name, v) for name, v in exact.items()}
        solved = solutions(self.comparisons, near)
        if values == near:
            yield Point(near)
        for digits in CANDIDATE_DIGITS:
            yield Point({**{name: rounded(value, digits) for name, value in near.items()}, **solved})
        yield (point := Point(values))
        yield Point({**values, **solved})
        # The point may have to lie on a boundary that no algebraic number reaches, such as m == 256/pi.
        equations = [c for c in self.comparisons if c.op == "==" and not c.is_logical]
        tight = [c for c in self.comparisons if c in equations or (c.op in ("<=", ">=") and point.nearly_equal(c))]
        yield Point({**values, **solutions([replace(comparison, op="==") for comparison in tight], near)})
        coarse = {**{name: rounded(value, 2) for name, value in near.items()}, **solved}
        unmet = [equation for equation in equations if Point(coarse).truth(equation) is False]
        for name in names(*unmet) if len(unmet) == 1 else ():
            if name not in solved and (root := crossing(coarse, name, unmet[0])):
                yield Point({**coarse, name: root})

    def _ties(self, point: Point) -> list[Comparison] | None:
        """The comparisons that ball arithmetic cannot decide, or None if it finds a false one."""
        ties = []
        for comparison in self.comparisons:
            if (truth := point.truth(comparison)) is False:
                return None
            if truth is None:
                ties.append(comparison)
        return ties if all(point.defined(Name(name)) for name in self.names) else None

    def _confirmed(self, point: Point) -> bool:
        """Ball arithmetic decides what it can. A tie, such as sqrt(2)**2 == 2, is proved with the numbers put in."""
        ties = self._ties(point)
        if ties:
            with precision(TIE_PRECISION):
                ties = self._ties(Point(point.values))
        return ties is not None and all(self._proved(point, tie.map(point.closed)) for tie in ties)

    def _proved(self, point: Point, comparison: Comparison) -> bool:
        if comparison.is_logical:
            return any(all(self._proved(point, part) for part in way) for way in alternatives(comparison))
        if comparison.op in ("<", ">", "!=") and point.nearly_equal(comparison):
            return False  # the sides agree to thousands of bits
        return self.reasoner.proves(point.root_conditions(), comparison)


def _cost(point: Point) -> tuple[int, int, int]:
    """How many coordinates are irrational, then how long they all are to write: without final zeros, and with."""
    texts = point.texts().values()
    irrational = sum(not re.fullmatch(r"[-\d/]+", text) for text in texts)
    return irrational, sum(len(re.sub(r"\B0+\b", "", text)) for text in texts), sum(map(len, texts))
