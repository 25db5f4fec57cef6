"""Encloses the value of a Function in ball arithmetic. Where that fails the ball is NaN, which compares as false."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod

from flint import arb, fmpq

from lemmacheck.verification.harness.prover.calculus.functions import Atom, Function, GaveUp, Power


@dataclass(frozen=True)
class Box:
    """A ball for each variable."""

    values: Mapping[Atom, arb]
    _powers: dict[tuple[Atom, Power], arb] = field(default_factory=dict)

    def enclose(self, function: Function) -> arb:
        products = (
            prod((self._power(*pair) for pair in monomial), start=arb(coefficient))
            for monomial, coefficient in function.terms.items()
        )
        return sum(products, start=arb(0))

    def _power(self, atom: Atom, power: Power) -> arb:
        if (atom, power) not in self._powers:
            exponent = arb(fmpq(power.numerator, power.denominator))
            if atom.kind == "exp":
                value = (self.enclose(atom.inner) * exponent).exp()
            elif power == 1:
                value = self._atom(atom)
            elif atom.is_positive:
                value = self._power(atom, 1) ** exponent
            else:  # Arb's power is NaN on a ball around 0
                value = prod([self._power(atom, 1)] * int(power), start=arb(1))
            self._powers[atom, power] = value
        return self._powers[atom, power]

    def _atom(self, atom: Atom) -> arb:
        if atom.is_variable:
            return self.values[atom]
        inner = self.enclose(atom.inner)
        match atom.kind:
            case "pi":
                return arb.pi()
            case "log":
                return inner.log()
            case "erf":
                return inner.erf()
            case "arcsin":
                return inner.asin()
        return inner


def sign_at_a_point(function: Function) -> int:
    """So it is the sign everywhere, of a constant or of a function that is nowhere 0."""
    value = Box(dict.fromkeys(function.variables, arb(1))).enclose(function)
    if value > 0:
        return 1
    if value < 0:
        return -1
    raise GaveUp
