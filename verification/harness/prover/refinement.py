"""Finds instances of the trusted facts that a model of the abstraction breaks, simplest first.

Soundness rests on the facts and on ball arithmetic. Which instances are tried decides only what can be proved.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations, permutations, product
from math import lcm
from typing import Any

from flint import arb, fmpq, fmpz_mat

from lemmacheck.bounds.formula import Call, Comparison, Expression, Number, parse
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.prover import facts
from lemmacheck.verification.harness.prover.abstraction import Abstraction
from lemmacheck.verification.harness.prover.polynomials import ARITHMETIC, SIGNS, Clause, Quotient, sign_of, variables
from lemmacheck.verification.harness.prover.rationals import DIGITS, flint_rational, fraction, rounded

MAX_WEIGHT = 12
MAX_COMBINATIONS = 400
PER_ROUND = 3
ADDITION = "exp(a + b) == exp(a)*exp(b)"

Weights = tuple[tuple[int, int], ...]  # (index of an exponential, its whole-number weight)
Pair = tuple[Fraction, Fraction]
Read = Callable[[Quotient], Any]  # a term as itself, or as its value in the model
Binding = Callable[[Read], Mapping[str, Any]]  # the terms of a fact, by their text


@dataclass(frozen=True)
class Lemma:
    clauses: list[Clause]
    trusted: tuple[str, ...]


@cache
def _compiled(node: Expression) -> Callable[[Mapping[str, Any], Callable[[Fraction], Any]], Any]:
    """A side of a fact, as a function of the binding and of a constructor of numbers."""
    if isinstance(node, Number):
        return lambda terms, number: number(node.value)
    if isinstance(node, Call) and node.op in ARITHMETIC:
        parts = [_compiled(argument) for argument in node.args]
        return lambda terms, number: ARITHMETIC[node.op](*(part(terms, number) for part in parts))
    if isinstance(node, Call) and node.op == "**" and isinstance(exponent := node.args[1], Number):
        base = _compiled(node.args[0])
        return lambda terms, number: base(terms, number) ** int(exponent.value)
    key = text(node)
    return lambda terms, number: terms[key]


@cache
def _clauses(fact: facts.Fact) -> list[list[tuple[Callable[..., Any], str, bool]]]:
    """A fact as alternatives: a difference, its relation to 0, and whether that relation is asserted or denied."""

    def literal(comparison: Comparison, asserted: bool) -> tuple[Callable[..., Any], str, bool]:
        return _compiled(Call("-", (comparison.left, comparison.right))), comparison.op, asserted

    return [
        [literal(conclusion, True), *(literal(part, False) for part in (parse(premise) if premise else ()))]
        for conclusions, premise in fact.cases
        for conclusion in parse(conclusions)
    ]


def _enclosure(ball: arb, digits: int) -> Pair:
    low, high = (fraction(end.fmpq()) for end in (ball.lower(), ball.upper()))
    return rounded(low, digits, "ROUND_FLOOR"), rounded(high, digits, "ROUND_CEILING")


class Refiner:
    def __init__(self, problem: Abstraction) -> None:
        self.problem = problem
        self.points = problem.exponentials
        self.seen: set[str] = set()
        self.model: list[fmpq] = []

    def broken(self, model: Sequence[Fraction]) -> list[Lemma]:
        """New lemmas that the model breaks, all from the simplest tier that has any."""
        self.model = list(map(flint_rational, model))
        for tier in self._tiers():
            found = []
            try:
                for lemma in tier:
                    if (key := str(lemma.clauses)) not in self.seen:
                        self.seen.add(key)
                        found.append(lemma)
                    if len(found) == PER_ROUND:
                        break
            except ZeroDivisionError:  # an irrational model was rounded onto a pole
                pass
            if found:
                return found
        return []

    def _tiers(self) -> Iterator[Iterator[Lemma]]:
        indices = range(len(self.points))
        singles: list[Weights] = [((i, 1),) for i in indices]
        differences: list[Weights] = [((i, 1), (j, -1)) for i, j in combinations(indices, 2)]
        yield self._exp([facts.ORDER], [*self._identities, *singles])
        yield self._instances(facts.ERF, self._erf_pairs())
        yield self._exp([facts.ORDER], [*self._sums, *differences])
        yield self._exp(facts.TANGENTS, singles)
        yield self._values(singles, 1, only_constants=True)
        yield self._instances([facts.BERNOULLI], map(self._power, self.problem.powers))
        yield self._instances(facts.SOFTPLUS, self._softplus_pairs())
        yield self._instances([facts.SIGMOID], self._sigmoid_pairs())
        yield self._exp(facts.TANGENTS, [*self._sums, *differences])
        yield self._values([*self._sums, *differences], 1, only_constants=True)
        yield self._exp([facts.ORDER], self._small_combinations)
        yield self._instances([facts.GAUSSIAN_TAIL], self._tails())
        yield self._growth()
        for fact in facts.CURVATURE:
            yield self._exp([fact], [*singles, *self._sums])
        for digits in DIGITS:
            yield self._values(singles, digits)
            yield self._values([*self._sums, *differences], digits, only_constants=True)

    def _value(self, term: Quotient) -> fmpq:
        return term.top(*self.model) / term.bottom(*self.model)

    def _instances(self, tried: Sequence[facts.Fact], bindings: Iterable[Binding], *trusted: str) -> Iterator[Lemma]:
        for bind in bindings:
            values = bind(self._value)
            for fact in tried:
                if not all(self._holds(clause, values) for clause in _clauses(fact)):
                    terms, number = bind(lambda term: term), self.problem.number
                    clauses = [
                        tuple(
                            side(terms, number).sign(op) if asserted else ~side(terms, number).sign(op)
                            for side, op, asserted in clause
                        )
                        for clause in _clauses(fact)
                    ]
                    yield Lemma(clauses, (fact.words, *trusted))

    @staticmethod
    def _holds(clause: Sequence[tuple[Callable[..., Any], str, bool]], values: Mapping[str, fmpq]) -> bool:
        sides = ((side(values, flint_rational), op, asserted) for side, op, asserted in clause)
        return any((sign_of(value) in SIGNS[op]) == asserted for value, op, asserted in sides)

    # Where to apply the facts

    def _combined(self, weights: Weights, read: Read) -> tuple[Any, Any]:
        argument, value = read(self.problem.number(0)), read(self.problem.number(1))
        for index, weight in weights:
            argument += read(self.problem.number(weight)) * read(self.points[index][0])
            value *= read(self.points[index][1]) ** weight
        return argument, value

    def _exp(self, tried: Sequence[facts.Fact], where: Iterable[Weights]) -> Iterator[Lemma]:
        def binding(weights: Weights) -> Binding:
            return lambda read: dict(zip(("a", "exp(a)"), self._combined(weights, read), strict=True))

        for weights in where:
            yield from self._instances(
                tried, [binding(weights)], *([ADDITION] if weights[1:] or weights[0][1] != 1 else [])
            )

    @cached_property
    def _identities(self) -> list[Weights]:
        """Weights that make the arguments add up to 0 at the generic point, and so most likely everywhere (by LLL)."""
        samples = {index: self.problem.sample(argument) for index, (argument, _) in enumerate(self.points)}
        scaled = {
            index: (sample * 2**200).mid().fmpq().floor()
            for index, sample in samples.items()
            if sample.rad() < 2.0**-250 and abs(sample) > 2.0**-100
        }
        if len(scaled) < 2:
            return []
        rows = fmpz_mat([[*(int(i == j) for j in scaled), last] for i, last in scaled.items()]).lll().tolist()
        return [
            tuple((index, int(weight)) for index, weight in zip(scaled, row, strict=False) if weight)
            for row in rows
            if max(map(abs, row[:-1])) <= MAX_WEIGHT and abs(row[-1]) < 1000
        ]

    @cached_property
    def _sums(self) -> list[Weights]:
        """The weights with which logarithms are added up in a comparison."""
        generators = self.problem.ring.gens()
        logs = {i: generators.index(a.top) for i, (a, _) in enumerate(self.points) if a.top in generators}
        found = []
        for literal in (clause[0] for clause in self.problem.clauses if len(clause) == 1):
            slopes = {i: slope for i, log in logs.items() if (slope := literal.polynomial.derivative(log))}
            leading = {i: slope.leading_coefficient() for i, slope in slopes.items()}
            if len(slopes) > 1 and len({str(slopes[i] / leading[i]) for i in slopes}) == 1:
                ratios = {i: fraction(weight / max(leading.values())) for i, weight in leading.items()}
                scale = lcm(*(ratio.denominator for ratio in ratios.values()))
                if max(abs(ratio * scale) for ratio in ratios.values()) <= MAX_WEIGHT:
                    found.append(tuple((i, int(ratio * scale)) for i, ratio in ratios.items()))
        return found

    @cached_property
    def _small_combinations(self) -> list[Weights]:
        patterns = [(1, 1), (1, -2), (2, -1), (1, 1, -1), (1, -1, 1), (-1, 1, 1)]
        return [
            tuple(zip(indices, pattern, strict=True))
            for pattern in patterns
            for indices in combinations(range(len(self.points)), len(pattern))
        ][:MAX_COMBINATIONS]

    @staticmethod
    def _binding(keys: str, *terms: Quotient) -> Binding:
        return lambda read: dict(zip(keys.split(", "), map(read, terms), strict=True))

    def _power(self, terms: tuple[Quotient, ...]) -> Binding:
        return self._binding("x, t, x**t", *terms)

    def _erf_pairs(self) -> Iterator[Binding]:
        if pi := self.problem.pi:
            for first, second in combinations([*self.problem.erfs, (self.problem.number(0),) * 2], 2):
                yield self._binding("a, erf(a), b, erf(b), pi", *first, *second, pi)

    def _tails(self) -> Iterator[Binding]:
        for erf, point in product(self.problem.erfs, self.points):
            yield self._binding("a, erf(a), b, exp(b)", *erf, *point)

    def _growth(self) -> Iterator[Lemma]:
        """exp(a) and exp(-a) against the highest power of a that the statement has."""
        degrees = [literal.polynomial.degrees() for clause in self.problem.clauses for literal in clause]
        for index, (argument, _) in enumerate(self.points):
            highest = max((int(row[i]) for i in variables(argument.top) for row in degrees), default=0)
            if highest > argument.top.total_degree() > 0:
                fact = facts.growth(highest // int(argument.top.total_degree()))
                yield from self._exp([fact], [((index, 1),), ((index, -1),)])

    def _sigmoid_pairs(self) -> Iterator[Binding]:
        zero, one = self.problem.number(0), self.problem.number(1)
        divisors = self.problem.divisors
        sigmoids = [(a, e) for a, e in self.points if any((d / (e + one)).constant for d in divisors)]
        for first, second in permutations([*sigmoids, (zero, one)], 2):
            yield self._binding("a, exp(a), b, exp(b)", *first, *second)

    def _softplus_pairs(self) -> Iterator[Binding]:
        points = [*self.points, (self.problem.number(0), one := self.problem.number(1))]
        softplus = [(a, e, log) for (a, e), (log, total) in product(points, points) if total == e + one]
        for first, second in permutations(softplus, 2):
            yield self._binding("a, exp(a), log(1 + exp(a)), b, exp(b), log(1 + exp(b))", *first, *second)

    # Numerical values

    def _values(self, where: Iterable[Weights], digits: int, only_constants: bool = False) -> Iterator[Lemma]:
        """Bounds from the true values near the model, to about `digits` digits."""
        lemmas = [self._pi_bounds(digits, self.problem.pi)] if self.problem.pi else []
        for bounds, pairs in (
            (self._exp_bounds, [self._combined(weights, lambda term: term) for weights in where]),
            (self._erf_bounds, self.problem.erfs),
        ):
            for argument, value in pairs:
                if argument.constant or value.constant or not only_constants:
                    lemmas += bounds(digits, argument, value)
        for lemma in lemmas:
            if not all(any(sign_of(x.polynomial(*self.model)) in x.signs for x in clause) for clause in lemma.clauses):
                yield lemma

    def _pi_bounds(self, digits: int, pi: Quotient) -> Lemma:
        low, high = map(self.problem.number, _enclosure(arb.pi(), digits + 2))
        return Lemma([((pi - low).sign(">"),), ((pi - high).sign("<"),)], ("enclosures of pi, by ball arithmetic",))

    def _exp_bounds(self, digits: int, argument: Quotient, value: Quotient) -> Iterator[Lemma]:
        """Tangents at the model's argument, unless its exp is unwieldy, and then at the model's value."""
        a, e = fraction(self._value(argument)), abs(fraction(self._value(value)))
        by_argument = not value.constant and abs(a) <= (10_000 if argument.constant else 100)
        if by_argument:
            a = a if argument.constant else rounded(a, digits)
            low, high = _enclosure(arb(flint_rational(a)).exp(), digits + 2)
            yield self._tangents(argument, value, (a, low), (a, high))
        if e and not (by_argument and 1e-9 < e < 1e9):
            e = e if value.constant else rounded(e, digits)
            low, high = _enclosure(arb(flint_rational(e)).log(), digits + 2)
            yield self._tangents(argument, value, (high, e), (low, e))

    def _tangents(self, argument: Quotient, value: Quotient, below: Pair, above: Pair) -> Lemma:
        """The tangents of exp(a) and exp(-a), through points (a, e) with e > 0 just below and above the graph."""
        a0, e0, a1, e1, one = map(self.problem.number, (*below, *above, 1))
        sides = (value - e0 * (one + argument - a0), e1 - value * (one + a1 - argument))
        trusted = ("enclosures of exp and log, by ball arithmetic", *(fact.words for fact in facts.TANGENTS), ADDITION)
        return Lemma([(side.sign(">="),) for side in sides], trusted)

    def _erf_bounds(self, digits: int, argument: Quotient, value: Quotient) -> Iterator[Lemma]:
        near = rounded(fraction(self._value(argument)), digits)
        low, high = map(self.problem.number, _enclosure(arb(flint_rational(near)).erf(), digits + 2))
        offset = argument - self.problem.number(near)
        clauses: list[Clause] = [
            (offset.sign("<"), (value - low).sign(">=")),
            (offset.sign(">"), (value - high).sign("<=")),
        ]
        yield Lemma(clauses, ("enclosures of erf, by ball arithmetic", facts.ERF[1].words))
