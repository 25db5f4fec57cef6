"""Finds instances of the trusted facts that a model of the abstraction breaks, simplest first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from flint import fmpq

from lemmacheck.verification.harness.prover import facts
from lemmacheck.verification.harness.prover.abstraction import Abstraction
from lemmacheck.verification.harness.prover.enclosures import Enclosures
from lemmacheck.verification.harness.prover.lemmas import Lemma, clauses, holds
from lemmacheck.verification.harness.prover.placement import Binding, Placement, Weights
from lemmacheck.verification.harness.prover.polynomials import SIGNS, Literal, Quotient, sign_of
from lemmacheck.verification.harness.prover.rationals import DIGITS, flint_rational

PER_ROUND = 3


class Refiner:
    def __init__(self, problem: Abstraction) -> None:
        self.problem = problem
        self.at = Placement(problem)
        self.seen: set[str] = set()
        self.model: list[fmpq] = []

    def broken(self, model: Sequence[Fraction]) -> list[Lemma]:
        """New lemmas that the model breaks, all from the simplest tier that has any."""
        self.model = list(map(flint_rational, model))
        found: list[Lemma] = []
        for tier in self._tiers():
            with suppress(ZeroDivisionError):  # an irrational model was rounded onto a pole
                for lemma in tier:
                    if (key := str(lemma.clauses)) not in self.seen:
                        self.seen.add(key)
                        found.append(lemma)
                    if len(found) == PER_ROUND:
                        break
            if found:
                break
        return found

    def _tiers(self) -> Iterator[Iterator[Lemma]]:
        at = self.at
        pairs = [*at.sums, *at.differences]
        yield self._gaps()
        yield self._exp([facts.ORDER], [*at.identities, *at.singles])
        yield self._instances(facts.ERF, at.erf_pairs())
        yield self._instances(facts.ARCCOS, at.arccos_pairs())
        yield self._exp([facts.ORDER], pairs)
        yield self._exp(facts.TANGENTS, at.singles)
        yield self._values(at.singles, 1, only_constants=True)
        yield self._instances([facts.BERNOULLI], at.powers())
        yield self._instances(facts.SOFTPLUS, at.softplus_pairs())
        yield self._instances([facts.SIGMOID], at.sigmoid_pairs())
        yield self._exp(facts.TANGENTS, at.centred)
        yield self._exp(facts.TANGENTS, pairs)
        yield self._values(pairs, 1, only_constants=True)
        yield self._exp([facts.ORDER], at.small)
        yield self._instances([facts.GAUSSIAN_TAIL], at.tails())
        for index, degree in at.degrees():
            yield self._exp([facts.growth(degree)], [((index, 1),), ((index, -1),)])
        for fact in facts.CURVATURE:
            yield self._exp([fact], [*at.singles, *at.sums])
        for digits in DIGITS:
            yield self._values(at.singles, digits)
            yield self._values(pairs, digits, only_constants=True)

    def _gaps(self) -> Iterator[Lemma]:
        """No whole number lies between two neighbouring ones."""
        for index in sorted(self.problem.whole):
            if self.model[index].q != 1:
                offset = self.problem.ring.gen(index) - self.model[index].floor()
                yield Lemma([(Literal(offset, SIGNS["<="]), Literal(offset - 1, SIGNS[">="]))], ())

    def _value(self, term: Quotient) -> fmpq:
        return term.top(*self.model) / term.bottom(*self.model)

    def _instances(self, tried: Sequence[facts.Fact], bindings: Iterable[Binding], *trusted: str) -> Iterator[Lemma]:
        for bind in bindings:
            values = bind(self._value)
            for fact in tried:
                if not holds(fact, values):
                    yield Lemma(clauses(fact, bind(lambda term: term), self.problem.number), (fact.words, *trusted))

    def _exp(self, tried: Sequence[facts.Fact], where: Iterable[Weights]) -> Iterator[Lemma]:
        for weights in where:
            trusted = [] if weights in self.at.singles else [facts.ADDITION]
            yield from self._instances(tried, [self.at.combined(weights)], *trusted)

    def _values(self, where: Iterable[Weights], digits: int, only_constants: bool = False) -> Iterator[Lemma]:
        enclosures = Enclosures(self.problem, self._value, digits)
        lemmas = list(enclosures.of_pi())
        points = [tuple(self.at.combined(weights)(lambda term: term).values()) for weights in where]
        functions = (
            (enclosures.of_exp, points),
            (enclosures.of_erf, self.problem.erfs),
            (enclosures.of_arccos, self.problem.arccosines),
        )
        for bounds, pairs in functions:
            for argument, value in pairs:
                if argument.constant or value.constant or not only_constants:
                    lemmas += bounds(argument, value)
        for lemma in lemmas:
            if not all(any(sign_of(x.polynomial(*self.model)) in x.signs for x in clause) for clause in lemma.clauses):
                yield lemma
