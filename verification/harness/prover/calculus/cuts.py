"""Cuts a variable's range in two where a Function changes sign. Each side is again a whole range, of a new variable."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from lemmacheck.verification.harness.prover.calculus.elementary import HALF, exp, log, power, quotient, substituted
from lemmacheck.verification.harness.prover.calculus.factors import factored
from lemmacheck.verification.harness.prover.calculus.functions import ONE, ZERO, Atom, Function, GaveUp, Power, term

MAX_DEPTH = 4  # of undoing one function after another
MAX_DETOURS = 3  # to cut first where a coefficient, or the root itself, changes sign


class Unsigned(GaveUp):
    """A function was not shown to have one sign."""

    def __init__(self, function: Function) -> None:
        self.function = function


@dataclass(frozen=True)
class Cut:
    """At variable == value. The value is free of the variable, and `positive` only if it is proved to be."""

    variable: Atom
    value: Function
    positive: bool

    def __post_init__(self) -> None:
        assert self.variable not in self.value.variables
        assert self.positive or not self.variable.is_positive

    def below(self, function: Function) -> Function:
        new = self._new(function)
        image = self.value * power(ONE + new, -1) if self.variable.is_positive else self.value - new
        return substituted(function, self.variable, image)

    def at(self, function: Function) -> Function:
        return substituted(function, self.variable, self.value)

    def above(self, function: Function) -> Function:
        new = self._new(function)
        image = self.value * (ONE + new) if self.positive else self.value + new
        return substituted(function, self.variable, image)

    def _new(self, function: Function) -> Function:
        new = self.variable.as_positive
        assert new == self.variable or new not in function.variables | self.value.variables
        return new.function


@dataclass(frozen=True)
class Cutter:
    sign: Callable[[Function], int]  # proves that a function is positive (1), 0 or negative (-1), or raises Unsigned
    preferred: Sequence[Atom]  # the order in which variables are tried

    def cuts(self, function: Function, detours: int = MAX_DETOURS) -> Iterator[Cut]:
        """Where the function is 0. If that needs the sign of another function, then where that one is 0."""
        obstacles = []
        for variable in self.preferred:
            try:
                for root in self._roots(function, variable, MAX_DEPTH):
                    if cut := self.cut(variable, root):
                        yield cut
            except Unsigned as obstacle:
                obstacles.append(obstacle.function)
            except GaveUp:
                continue
        for other in obstacles if detours else ():
            yield from self.cuts(other, detours - 1)

    def cut(self, variable: Atom, value: Function) -> Cut | None:
        """None if the value is outside the variable's range. Raises Unsigned if it may be."""
        if variable.is_positive:
            return Cut(variable, value, positive=True) if self.sign(value) > 0 else None
        with suppress(Unsigned):
            return Cut(variable, value, positive=self.sign(value) > 0)
        return Cut(variable, value, positive=False)

    def _roots(self, function: Function, variable: Atom, depth: int) -> Iterator[Function]:
        if depth and variable in function.variables:
            for factor, _ in factored(function).factors:
                if variable in factor.variables:
                    yield from self._roots_of_factor(factor, variable, depth)

    def _roots_of_factor(self, factor: Function, variable: Atom, depth: int) -> Iterator[Function]:
        atoms = factor.atoms_with(variable)
        groups = factor.grouped(atoms)
        if atoms == [variable]:
            yield from self._roots_of_polynomial({dict(part).get(variable, 0): groups[part] for part in groups})
        elif all(atom.kind == "log" for atom in atoms):
            slope = groups[max(groups)]
            if self.sign(slope):
                yield from self._roots(exp(quotient(factor, slope)) - ONE, variable, depth - 1)
        elif len(groups) == 1 and atoms[0].kind in ("erf", "arcsin"):
            yield from self._roots(atoms[0].inner, variable, depth - 1)
        else:
            # A sum of two parts of opposite signs is 0 where their logarithms are equal.
            sides = factor.grouped(atom for atom in atoms if atom.kind in ("exp", "base"))
            sides = groups if len(groups) == 2 else sides
            if len(sides) == 2:
                first, second = (term(1, dict(part)) * rest for part, rest in sides.items())
                if (way := self.sign(first)) * self.sign(second) < 0:
                    yield from self._roots(log(first.scaled(way)) - log(second.scaled(-way)), variable, depth - 1)

    def _roots_of_polynomial(self, coefficients: dict[Power, Function]) -> Iterator[Function]:
        """Of one that is linear, a pure power or quadratic, in a power of the variable."""
        degree = max(coefficients)
        step = degree if len(coefficients) <= 2 else Fraction(degree, 2)
        if not {0, step, degree}.issuperset(coefficients) or not self.sign(coefficients[degree]):
            return
        constant_term = quotient(coefficients.get(0, ZERO), coefficients[degree])
        values = [-constant_term]
        if step != degree:
            centre = quotient(coefficients[step], coefficients[degree]).scaled(-HALF)
            spread = centre * centre - constant_term
            values = [centre + power(spread, HALF).scaled(way) for way in (1, -1)] if self.sign(spread) > 0 else []
        for value in values:
            if step == 1:
                yield value
            elif self.sign(value) > 0:
                root = power(value, 1 / Fraction(step))
                yield from (root, -root)
