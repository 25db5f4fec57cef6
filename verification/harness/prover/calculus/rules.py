"""Proves that a Function is positive, or is not negative, by reducing that to the signs of simpler ones.

Floats choose which rule to try, and take no part in a proof.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import NamedTuple

from lemmacheck.verification.harness.prover.calculus import choices
from lemmacheck.verification.harness.prover.calculus.cuts import Cut, Cutter, Unsigned
from lemmacheck.verification.harness.prover.calculus.elementary import derivative, exp, log, power, quotient
from lemmacheck.verification.harness.prover.calculus.evident import evident_signs
from lemmacheck.verification.harness.prover.calculus.factors import cleared, factored, is_zero
from lemmacheck.verification.harness.prover.calculus.functions import ONE, Atom, Function, GaveUp, constant
from lemmacheck.verification.harness.prover.calculus.guesses import Samples
from lemmacheck.verification.harness.prover.calculus.limits import limit
from lemmacheck.verification.harness.prover.calculus.subdivision import positive_between
from lemmacheck.verification.harness.prover.polynomials import SIGNS

# Tuned on tests/prover/statements.toml. They affect what is proved, never whether a proof is right.
MAX_TERMS = 150  # of one function
MAX_DETOURS = 4  # steps in a row that lead to nothing simpler
SIDE_DETOURS = 1  # for the sign of a coefficient or of a limit
MAX_CUTS = 4  # of each kind, for one function
MAX_DEPTH = 16
TOO_LARGE_EFFORT = 1000  # for a derivative that outgrows the normal form
SUBDIVISION_EFFORT = 50  # for each term

MONOTONE = "a function with a derivative of one sign is least at an end of its range"
MINIMUM = "a function that falls and then rises is least where it turns"
CONCAVE = "a function that rises and then falls is least at an end of its range"
LOGARITHM = "log and exp are increasing"
SUBDIVISION = "Taylor's formula on small intervals, in ball arithmetic"


class Exhausted(Exception):
    """The budget is spent."""


@dataclass(frozen=True)
class Goal:
    """function > 0 if `strict`, and otherwise function >= 0, at every point."""

    function: Function
    strict: bool
    detours: int  # how many steps may still lead to nothing simpler


class Slope(NamedTuple):
    """`scaled` is a goal's function over a positive one, and `derivative` is that of `scaled`."""

    variable: Atom
    scaled: Function
    derivative: Function
    complexity: tuple[int, int, int]


@dataclass
class Rules:
    """The rules, and what they have shown so far."""

    budget: int  # how many terms of functions may be looked at
    logarithms_first: bool = True
    hints: Sequence[choices.Place] = ()  # where the statement may be tight
    samples: Samples = field(default_factory=Samples)
    used: dict[str, None] = field(default_factory=dict)
    effort: int = 0
    depth: int = 0  # of goals within goals
    _proved: set[tuple[Function, bool]] = field(default_factory=set)
    _failed: dict[tuple[Function, bool], int] = field(default_factory=dict)  # with how many detours
    _known_slopes: dict[tuple[Function, Function, Atom], Slope | None] = field(default_factory=dict)

    def shows(self, function: Function, strict: bool, detours: int = MAX_DETOURS) -> bool:
        return any(self._holds(Goal(function, strict, allowed)) for allowed in range(detours + 1))

    def sign(self, function: Function, detours: int = SIDE_DETOURS) -> int:
        """The one sign that it has at every point. Raises Unsigned if that is not shown."""
        if len(signs := evident_signs(function)) == 1:
            return min(signs)
        guess = self.samples.sign(function)
        if guess and self.shows(function.scaled(guess), strict=True, detours=detours):
            return guess
        raise Unsigned(function)

    def spend(self, effort: int) -> None:
        self.effort += effort
        if self.effort > self.budget:
            raise Exhausted

    def _is_positive(self, function: Function) -> bool:
        return self.shows(function, strict=True, detours=SIDE_DETOURS)

    def _holds(self, goal: Goal) -> bool:
        """A product has the sign that its factors give it."""
        with suppress(GaveUp):
            if evident_signs(goal.function) <= SIGNS[">" if goal.strict else ">="]:
                return True
            if self.samples.sign(goal.function) <= 0 or len(goal.function.terms) > MAX_TERMS:
                return False
            product = factored(goal.function)
            factors = [(factor, each) for factor, each in product.factors if goal.strict or each % 2]
            guesses = [self.samples.sign(factor) for factor, _ in factors]
            if 0 in guesses:
                return self._by_cuts(goal, self._cuts(factors[guesses.index(0)][0]))
            flips = sum(each for (_, each), guess in zip(factors, guesses, strict=True) if guess < 0)
            return product.unit * (-1) ** flips > 0 and all(
                self._factor_holds(Goal(factor.scaled(guess), goal.strict, goal.detours))
                for (factor, _), guess in zip(factors, guesses, strict=True)
            )
        return False

    def _factor_holds(self, goal: Goal) -> bool:
        function, key = goal.function, (goal.function, goal.strict)
        if key in self._proved or evident_signs(function) <= SIGNS[">" if goal.strict else ">="]:
            return True
        if self._failed.get(key, -1) >= goal.detours or not function.variables or self.depth > MAX_DEPTH:
            return False
        self._failed[key] = goal.detours  # from now on, so that no proof goes in a circle
        self.spend(function.size)
        self.depth += 1
        if holds := self._by_some_rule(goal):
            self._proved.add(key)
        self.depth -= 1
        return holds

    def _by_some_rule(self, goal: Goal) -> bool:
        direct = [self._by_monotonicity, self._by_minimum]
        direct.insert(0 if self.logarithms_first else len(direct), self._by_logarithms)
        for rule in (*direct, self._by_zeros, self._by_concavity, self._by_extrema, self._by_subdivision):
            with suppress(GaveUp):
                if rule(goal):
                    return True
        return False

    def _follows(self, goal: Goal, function: Function, strict: bool, cost: int | None = None) -> bool:
        """Whether a part of the proof of `goal` holds. It is a detour unless it is simpler."""
        self.spend(function.size)
        if cost is None:
            cost = choices.complexity(function) >= choices.complexity(goal.function)
        if cost > goal.detours:
            return evident_signs(function) <= SIGNS[">" if strict else ">="]
        return self._holds(Goal(function, strict, goal.detours - cost))

    def _use(self, rule: str) -> bool:
        self.used[rule] = None
        return True

    def _by_logarithms(self, goal: Goal) -> bool:
        """A - B has the sign of log(A) - log(B), and a sum of logarithms f has the sign of exp(f) - 1."""
        function = goal.function
        for first, second in choices.sides(function, self.samples):
            if self._follows(goal, first, strict=True) and self._follows(goal, second, strict=True):
                assert is_zero(first - second - function)
                cost = 0 if len(choices.powers(function)) == 2 else None  # then no exponential is left
                if self._follows(goal, log(first) - log(second), goal.strict, cost):
                    return self._use(LOGARITHM)
        if (scale := choices.scale_of_logarithms(function)) is not None:
            divisor = scale.scaled(self.sign(scale))
            if self._follows(goal, exp(quotient(function, divisor)) - ONE, goal.strict):
                return self._use(LOGARITHM)
        return False

    def _slopes(self, goal: Goal, variables: Iterable[Atom] = ()) -> list[Slope]:
        """In all its variables unless some are named, with the simplest first."""
        found = []
        for variable in variables or sorted(goal.function.variables):
            for divisor in choices.divisors(goal.function, variable):
                with suppress(GaveUp):
                    positive = divisor.scaled(self.sign(divisor, min(goal.detours, SIDE_DETOURS)))
                    found.append(self._slope(goal.function, positive, variable))
        return sorted(filter(None, found), key=lambda slope: slope.complexity)

    def _slope(self, function: Function, positive: Function, variable: Atom) -> Slope | None:
        key = (function, positive, variable)
        if key not in self._known_slopes:
            try:
                scaled = function * power(positive, -1)
                slope = derivative(scaled, variable)
                self._known_slopes[key] = Slope(variable, scaled, slope, choices.complexity(slope))
                self.spend(scaled.size + slope.size + cleared(slope)[1].size)
            except GaveUp:
                self._known_slopes[key] = None
                self.spend(TOO_LARGE_EFFORT)
        return self._known_slopes[key]

    def _at_ends(self, goal: Goal, scaled: Function, variable: Atom, ends: Sequence[int], strict: bool) -> bool:
        with suppress(GaveUp):
            limits = (limit(scaled, variable, end, self._is_positive) for end in ends)
            return all(self._follows(goal, each, strict, cost=0) for each in limits)
        return False

    def _by_monotonicity(self, goal: Goal) -> bool:
        for variable, scaled, slope, _ in self._slopes(goal):
            way = self.samples.sign(slope)
            if way and self._at_ends(goal, scaled, variable, [-way], strict=False):
                # The value exceeds 0 if the limit does, or if it has strictly risen from there.
                strictly = goal.strict and not self._at_ends(goal, scaled, variable, [-way], strict=True)
                if self._follows(goal, slope.scaled(way), strictly):
                    return self._use(MONOTONE)
        return False

    def _by_minimum(self, goal: Goal) -> bool:
        """It falls up to a cut and rises from there, so it is least at the cut."""
        zeros = [] if goal.strict else list(choices.zeros(goal.function, self.hints, self.samples))
        for variable, scaled, slope, _ in self._slopes(goal):
            if self.samples.sign(slope):
                continue
            cutter = Cutter(self.sign, [variable])
            cuts = chain((cutter.cut(*place) for place in zeros if place[0] == variable), cutter.cuts(slope, detours=0))
            with suppress(GaveUp):
                for cut in islice(choices.distinct(filter(None, cuts)), MAX_CUTS):
                    slopes = (cut.above(slope), -cut.below(slope))
                    if (
                        all(self.samples.sign(each) > 0 for each in slopes)
                        and self._follows(goal, cut.at(scaled), goal.strict, cost=0)
                        and all(self._follows(goal, each, strict=False) for each in slopes)
                    ):
                        return self._use(MINIMUM)
        return False

    def _by_concavity(self, goal: Goal) -> bool:
        """If the derivative over a positive function falls, it changes sign at most once, from + to -."""
        for variable, scaled, slope, _ in self._slopes(goal):
            if self.samples.sign(slope) or not self._at_ends(goal, scaled, variable, (-1, 1), strict=False):
                continue
            strictly = goal.strict and not self._at_ends(goal, scaled, variable, (-1, 1), strict=True)
            for _, _, curvature, _ in self._slopes(replace(goal, function=cleared(slope)[1]), [variable]):
                if self._follows(goal, -curvature, strictly):
                    return self._use(CONCAVE)
        return False

    def _by_zeros(self, goal: Goal) -> bool:
        """Cut where it seems to be 0, so that each side starts from a known value."""
        if goal.strict or not goal.detours:
            return False
        places = choices.zeros(goal.function, self.hints, self.samples)
        return self._by_cuts(goal, (cut for place in places if (cut := Cutter(self.sign, ()).cut(*place))))

    def _by_extrema(self, goal: Goal) -> bool:
        """Cut where a derivative changes sign, or else where a divisor or an atom does."""
        if not goal.detours:
            return False
        function, variables = goal.function, sorted(goal.function.variables)
        slopes = [(slope, variable) for variable, _, slope, _ in self._slopes(goal)]
        divisors = [(divisor, variable) for variable in variables for divisor in choices.divisors(function, variable)]
        atoms = [(atom.function, variable) for variable in variables for atom in function.atoms_with(variable)]
        changing = (pair for pair in (*slopes, *divisors, *atoms) if not self.samples.sign(pair[0]))
        return self._by_cuts(goal, (cut for part, variable in changing for cut in self._cuts(part, variable)))

    def _by_subdivision(self, goal: Goal) -> bool:
        """Balls serve an interval around the extrema. What lies on either side of it is a goal again."""
        if not goal.detours or len(goal.function.variables) > 1:
            return False
        function, (variable,) = goal.function, goal.function.variables
        slopes = [slope.derivative for slope in self._slopes(goal)]
        for low, high in choices.intervals(slopes, variable):
            below, above = (Cut(variable, constant(end), positive=end > 0) for end in (low, high))
            tails = (below.below(function), above.above(function))
            if all(self._follows(goal, tail, goal.strict, cost=1) for tail in tails):
                self.spend(SUBDIVISION_EFFORT * len(function.terms))
                if positive_between(function, variable, low, high):
                    return self._use(SUBDIVISION)
        return False

    def _cuts(self, function: Function, first: Atom | None = None) -> Iterator[Cut]:
        order = sorted(function.variables, key=lambda variable: (variable != first, variable))
        return Cutter(self.sign, order).cuts(function)

    def _by_cuts(self, goal: Goal, cuts: Iterable[Cut]) -> bool:
        """By continuity, the cut itself needs a proof only if the goal is strict."""
        if not goal.detours:
            return False
        for cut in islice(choices.distinct(cuts), MAX_CUTS):
            parts = (cut.at, cut.below, cut.above) if goal.strict else (cut.below, cut.above)
            with suppress(GaveUp):
                if all(self._follows(goal, part(goal.function), goal.strict, cost=1) for part in parts):
                    return True
        return False
