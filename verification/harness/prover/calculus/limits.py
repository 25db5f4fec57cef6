"""The limit of a Function at an end of one variable's range, while the other variables stay fixed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from math import prod

from lemmacheck.verification.harness.prover.calculus.elementary import (
    OF_KIND,
    derivative,
    exp,
    log,
    power,
    substituted,
)
from lemmacheck.verification.harness.prover.calculus.factors import is_zero
from lemmacheck.verification.harness.prover.calculus.functions import (
    ONE,
    ZERO,
    Atom,
    Function,
    GaveUp,
    Monomial,
    Power,
    atom_of,
    term,
    total,
)

MAX_EFFORT = 1200  # the sizes of the parts whose limits are taken, for one limit
MAX_ORDER = 8  # of a pole that L'Hopital's rule is tried on


def limit(function: Function, variable: Atom, end: int, positive: Callable[[Function], bool]) -> Function:
    """At the lower end (-1) or the upper (1). Gives up unless it is finite. `positive` proves a function to be so."""
    small = variable.as_positive
    if variable.kind == "real":
        function = substituted(function, variable, term(end, {small: -1}))
    elif end > 0:
        function = substituted(function, variable, term(1, {small: -1}))
    return _NearZero(small, positive).limit(function)


@dataclass(frozen=True)
class _NearZero:
    """Limits as t falls to 0."""

    t: Atom
    positive: Callable[[Function], bool]
    _known: dict[Function, Function | None] = field(default_factory=dict)  # None: not found, or being sought

    def limit(self, function: Function) -> Function:
        if self.t not in function.variables:
            return function
        if function not in self._known and sum(part.size for part in (function, *self._known)) < MAX_EFFORT:
            self._known[function] = None
            self._known[function] = self._of_sum(self._logs_rescaled(function))
        if (found := self._known.get(function)) is None:
            raise GaveUp
        return found

    @property
    def _log_t(self) -> Atom:
        return atom_of("log", self.t.function)

    def _of_sum(self, function: Function) -> Function:
        groups = function.grouped(function.atoms_with(self.t))
        with suppress(GaveUp):
            return total(rest * self._of_product(monomial) for monomial, rest in groups.items())
        # L'Hopital's rule, for top/t**order.
        order = self._pole_order(function)
        top = function * term(1, {self.t: order})
        if not 0 < order <= MAX_ORDER or not is_zero(self.limit(top)):
            raise GaveUp
        slope = derivative(term(1, {self.t: order}), self.t)
        return self.limit(derivative(top, self.t) * power(slope, -1))

    def _of_product(self, monomial: Monomial) -> Function:
        """The product is exp(growth) * log(t)**logs * (something that tends to `finite`)."""
        growth, logs, finite, vanishing = ZERO, 0, ONE, []
        for atom, each in monomial:
            if atom == self._log_t:
                logs = int(each)
            elif atom.kind == "base":
                scale, rest = self._scale(atom.inner)
                growth += log(scale).scaled(each)
                finite *= power(rest, each)
            elif atom.is_positive:
                growth += log(atom.function).scaled(each)
            elif is_zero(value := self._of_atom(atom)):
                vanishing.append((atom, int(each)))
            else:
                finite *= value ** int(each)
        with suppress(GaveUp):
            return self._of_growth(growth, logs) * (ZERO if vanishing else finite)
        if not vanishing:
            raise GaveUp
        for atom, each in vanishing:  # atom/t tends to the limit of its derivative, by L'Hopital's rule
            growth += self._log_t.function.scaled(each)
            finite *= self.limit(derivative(atom.function, self.t)) ** each
        return self._of_growth(growth, logs) * finite

    def _of_growth(self, growth: Function, logs: int) -> Function:
        """The limit of exp(growth) * log(t)**logs."""
        if self._falls(growth):
            return ZERO
        if logs or growth.atoms == [self._log_t]:
            raise GaveUp
        return exp(self.limit(growth))

    def _of_atom(self, atom: Atom) -> Function:
        if atom.kind == "erf":
            for sign in (1, -1):
                if self._falls(atom.inner.scaled(-sign)):
                    return ONE.scaled(sign)
        inner = self.limit(atom.inner)
        if atom.kind == "log" and not self.positive(inner):
            raise GaveUp
        if atom.kind == "arcsin" and not (is_zero(room := ONE - inner * inner) or self.positive(room)):
            raise GaveUp
        return OF_KIND[atom.kind](inner)

    def _falls(self, function: Function) -> bool:
        """Whether it is at last below c*log(t) for some c > 0, so that its exp beats every power of log(t)."""
        function = self._logs_rescaled(function)
        order = self._pole_order(function)
        scaled = function * term(1, {self.t: order})
        parts = scaled.grouped([self._log_t])
        slope = parts.get(((self._log_t, 1),), ZERO)
        with suppress(GaveUp):
            if slope.terms and self.positive(self.limit(slope)):
                self.limit(scaled - slope * self._log_t.function)  # it must be finite
                return True
        with suppress(GaveUp):
            return order > 0 and self.positive(-self.limit(scaled))
        return False

    def _pole_order(self, function: Function) -> Power:
        return max([0, *(-dict(monomial).get(self.t, 0) for monomial in function.terms)])

    def _scale(self, function: Function) -> tuple[Function, Function]:
        """For a positive function: a product of positive atoms, and the positive limit of their quotient."""
        for scale in self._scales(function):
            with suppress(GaveUp):
                if self.positive(rest := self.limit(function * power(scale, -1))):
                    return scale, rest
        raise GaveUp

    def _scales(self, function: Function) -> Iterator[Function]:
        yield ONE
        for monomial in function.grouped(atom for atom in function.atoms_with(self.t) if atom.is_positive):
            yield term(1, dict(monomial))
        yield from (term(1, {self.t: order}) for order in (1, 2))

    def _logs_rescaled(self, function: Function) -> Function:
        """The same function, with log(P) written as log(scale) + log(P/scale) where that has a finite limit."""

        def rescaled(atom: Atom) -> Function:
            with suppress(GaveUp):
                scale, _ = self._scale(atom.inner)
                return log(scale) + atom_of("log", atom.inner * power(scale, -1)).function
            return atom.function

        logs = [atom for atom in function.atoms_with(self.t) if atom.kind == "log" and atom != self._log_t]
        images = {atom: rescaled(atom) for atom in logs}
        return total(
            prod((images[atom] ** int(each) for atom, each in monomial), start=rest)
            for monomial, rest in function.grouped(logs).items()
        )
