"""Lemmas from ball arithmetic: the values of pi, exp, log, erf and arccos near a model, to about `digits` digits."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, fmpq

from lemmacheck.verification.harness.prover import facts
from lemmacheck.verification.harness.prover.abstraction import Abstraction
from lemmacheck.verification.harness.prover.lemmas import Lemma
from lemmacheck.verification.harness.prover.polynomials import Quotient
from lemmacheck.verification.harness.prover.rationals import flint_rational, fraction, rounded

Pair = tuple[Fraction, Fraction]

# Past these, an enclosure has so many digits that it slows z3 more than it helps.
MAX_CONSTANT_ARGUMENT = 10_000
MAX_ARGUMENT = 100
MAX_VALUE = 1e9


@dataclass(frozen=True)
class Enclosures:
    problem: Abstraction
    in_model: Callable[[Quotient], fmpq]
    digits: int

    def of_pi(self) -> Iterator[Lemma]:
        if pi := self.problem.pi:
            low, high = map(self.problem.number, self._ends(arb.pi()))
            yield Lemma([((pi - low).sign(">"),), ((pi - high).sign("<"),)], ("enclosures of pi, by ball arithmetic",))

    def of_exp(self, argument: Quotient, value: Quotient) -> Iterator[Lemma]:
        """Tangents at the model's argument, unless its exp is unwieldy, and then at the model's value."""
        a, e = fraction(self.in_model(argument)), abs(fraction(self.in_model(value)))
        by_argument = not value.constant and abs(a) <= (MAX_CONSTANT_ARGUMENT if argument.constant else MAX_ARGUMENT)
        if by_argument:
            a = a if argument.constant else rounded(a, self.digits)
            low, high = self._ends(arb(flint_rational(a)).exp())
            yield self._tangents(argument, value, (a, low), (a, high))
        if e and not (by_argument and 1 / MAX_VALUE < e < MAX_VALUE):
            e = e if value.constant else rounded(e, self.digits)
            low, high = self._ends(arb(flint_rational(e)).log())
            yield self._tangents(argument, value, (high, e), (low, e))

    def of_erf(self, argument: Quotient, value: Quotient) -> Iterator[Lemma]:
        near = rounded(fraction(self.in_model(argument)), self.digits)
        low, high = map(self.problem.number, self._ends(arb(flint_rational(near)).erf()))
        offset = argument - self.problem.number(near)
        above, below = (offset.sign("<"), (value - low).sign(">=")), (offset.sign(">"), (value - high).sign("<="))
        yield Lemma([above, below], ("enclosures of erf, by ball arithmetic", facts.ERF[1].words))

    def of_arccos(self, argument: Quotient, value: Quotient) -> Iterator[Lemma]:
        near = rounded(fraction(self.in_model(argument)), self.digits)
        if abs(near) < 1:
            low, high = map(self.problem.number, self._ends(arb(flint_rational(near)).acos()))
            offset = argument - self.problem.number(near)
            above = (offset.sign(">"), (value - low).sign(">="))
            below = (offset.sign("<"), (value - high).sign("<="))
            yield Lemma([above, below], ("enclosures of arccos, by ball arithmetic", facts.ARCCOS[0].words))

    def _ends(self, ball: arb) -> Pair:
        low, high = (fraction(end.fmpq()) for end in (ball.lower(), ball.upper()))
        return rounded(low, self.digits + 2, "ROUND_FLOOR"), rounded(high, self.digits + 2, "ROUND_CEILING")

    def _tangents(self, argument: Quotient, value: Quotient, below: Pair, above: Pair) -> Lemma:
        """The tangents of exp(a) and exp(-a), through points (a, e) with e > 0 just below and above the graph."""
        a0, e0, a1, e1, one = map(self.problem.number, (*below, *above, Fraction(1)))
        sides = (value - e0 * (one + argument - a0), e1 - value * (one + a1 - argument))
        trusted = ("enclosures of exp and log, by ball arithmetic", facts.ADDITION, *(f.words for f in facts.TANGENTS))
        return Lemma([(side.sign(">="),) for side in sides], trusted)
