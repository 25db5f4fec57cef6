"""Suggests where to apply each fact. A poor suggestion can lose a proof, but cannot make a wrong one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import combinations, permutations, product
from math import lcm
from typing import Protocol

from flint import fmpz_mat

from lemmacheck.verification.harness.prover.abstraction import Abstraction
from lemmacheck.verification.harness.prover.polynomials import Quotient, Term, terms, variables

# Tuned on tests/prover/statements.toml. They affect what is proved, never whether a proof is right.
MAX_WEIGHT = 12
MAX_COMBINATIONS = 400
# A relation that is found at this many bits, with a residual this small, is no coincidence.
RELATION_BITS = 200
MAX_RESIDUAL = 1000
MAX_RADIUS = 2.0**-250
MAX_SIZE = 2.0**100

Weights = tuple[tuple[int, int], ...]  # (index of an exponential, its whole-number weight)


class Binding(Protocol):
    """The terms of a fact, by their text. `read` gives a term as itself, or as its value in a model."""

    def __call__(self, read: Callable[[Quotient], Term]) -> Mapping[str, Term]: ...


def _binding(keys: str, *parts: Quotient) -> Binding:
    def bind(read: Callable[[Quotient], Term]) -> Mapping[str, Term]:
        return {key: read(part) for key, part in zip(keys.split(", "), parts, strict=True)}

    return bind


class Placement:
    def __init__(self, problem: Abstraction) -> None:
        self.problem = problem
        self.points = problem.exponentials
        self.singles: list[Weights] = [((i, 1),) for i in range(len(self.points))]
        self.differences: list[Weights] = [((i, 1), (j, -1)) for i, j in combinations(range(len(self.points)), 2)]
        self._units = [clause[0].polynomial for clause in problem.clauses if len(clause) == 1]
        self._zero, self._one = problem.number(0), problem.number(1)

    def combined(self, weights: Weights) -> Binding:
        """The weighted sum of arguments, with the product of values that is its exp."""

        def bind(read: Callable[[Quotient], Term]) -> Mapping[str, Term]:
            argument, value = read(self._zero), read(self._one)
            for index, weight in weights:
                argument += read(self.problem.number(weight)) * read(self.points[index][0])
                value *= read(self.points[index][1]) ** weight
            return {"a": argument, "exp(a)": value}

        return bind

    @cached_property
    def identities(self) -> list[Weights]:
        """Weights that make the arguments add up to 0 at the generic point, and so most likely everywhere (by LLL)."""
        samples = {index: self.problem.sample(argument) for index, (argument, _) in enumerate(self.points)}
        scaled = {
            index: (sample * 2**RELATION_BITS).mid().fmpq().floor()
            for index, sample in samples.items()
            if sample.rad() < MAX_RADIUS and 1 / MAX_SIZE < abs(sample) < MAX_SIZE
        }
        if len(scaled) < 2:
            return []
        rows = fmpz_mat([[*(int(i == j) for j in scaled), last] for i, last in scaled.items()]).lll().tolist()
        return [
            tuple((index, int(weight)) for index, weight in zip(scaled, row, strict=False) if weight)
            for row in rows
            if max(map(abs, row[:-1])) <= MAX_WEIGHT and abs(row[-1]) < MAX_RESIDUAL
        ]

    @cached_property
    def sums(self) -> list[Weights]:
        """The weights with which logarithms are added up in a comparison."""
        generators = self.problem.ring.gens()
        logs = {i: generators.index(a.top) for i, (a, _) in enumerate(self.points) if a.top in generators}
        found = []
        for polynomial in self._units:
            slopes = {i: slope for i, log in logs.items() if (slope := polynomial.derivative(log))}
            leading = {i: slope.leading_coefficient() for i, slope in slopes.items()}
            if len(slopes) > 1 and len({str(slopes[i] / leading[i]) for i in slopes}) == 1:
                ratios = {i: weight / max(leading.values()) for i, weight in leading.items()}
                scale = lcm(*(int(ratio.q) for ratio in ratios.values()))
                if max(abs(ratio * scale) for ratio in ratios.values()) <= MAX_WEIGHT:
                    found.append(tuple((i, int((ratio * scale).p)) for i, ratio in ratios.items()))
        return found

    @cached_property
    def centred(self) -> list[Weights]:
        """Each point against each product of exponentials and each constant point, as in Jensen's inequality."""
        generators, values = self.problem.ring.gens(), [value for _, value in self.points]
        plain = [(value, value) for argument, value in self.points if argument.top not in generators]
        exponential_of = {  # the index of a variable -> the index of the exponential that it stands for
            generators.index(term.top): values.index(value)
            for term, value in (*plain, *self.problem.stand_ins)
            if term.top in generators and value in values
        }
        products = {
            tuple((exponential_of[index], -power) for index, power in powers if index in exponential_of)
            for polynomial in self._units
            for _, powers in terms(polynomial)
        }
        centres = sorted(weights for weights in products if len(weights) > 1)
        centres += [((index, 1),) for index, value in enumerate(values) if value.constant]
        return [((i, 1), *centre) for centre in centres for i in range(len(values)) if i not in dict(centre)]

    @cached_property
    def small(self) -> list[Weights]:
        patterns = [(1, 1), (1, -2), (2, -1), (1, 1, -1), (1, -1, 1), (-1, 1, 1)]
        return [
            tuple(zip(indices, pattern, strict=True))
            for pattern in patterns
            for indices in combinations(range(len(self.points)), len(pattern))
        ][:MAX_COMBINATIONS]

    def degrees(self) -> Iterator[tuple[int, int]]:
        """The index of an exponential, and the highest power of its argument that the statement has."""
        rows = [literal.polynomial.degrees() for clause in self.problem.clauses for literal in clause]
        for index, (argument, _) in enumerate(self.points):
            highest = max((int(row[i]) for i in variables(argument.top) for row in rows), default=0)
            if highest > argument.top.total_degree() > 0:
                yield index, highest // int(argument.top.total_degree())

    def powers(self) -> Iterator[Binding]:
        return (_binding("x, t, x**t", *power) for power in self.problem.powers)

    def erf_pairs(self) -> Iterator[Binding]:
        if pi := self.problem.pi:
            for first, second in combinations([*self.problem.erfs, (self._zero, self._zero)], 2):
                yield _binding("a, erf(a), b, erf(b), pi", *first, *second, pi)

    def arccos_pairs(self) -> Iterator[Binding]:
        if (pi := self.problem.pi) and self.problem.arccosines:
            number = self.problem.number
            known = [(self._one, self._zero), (self._zero, pi / number(2)), (self._one / number(2), pi / number(3))]
            for first, second in combinations([*self.problem.arccosines, *known], 2):
                yield _binding("a, arccos(a), b, arccos(b), pi", *first, *second, pi)

    def tails(self) -> Iterator[Binding]:
        for erf, point in product(self.problem.erfs, self.points):
            yield _binding("a, erf(a), b, exp(b)", *erf, *point)

    def sigmoid_pairs(self) -> Iterator[Binding]:
        divisors = self.problem.divisors
        sigmoids = [(a, e) for a, e in self.points if any((d / (e + self._one)).constant for d in divisors)]
        for first, second in permutations([*sigmoids, (self._zero, self._one)], 2):
            yield _binding("a, exp(a), b, exp(b)", *first, *second)

    def softplus_pairs(self) -> Iterator[Binding]:
        points = [*self.points, (self._zero, self._one)]
        softplus = [(a, e, log) for (a, e), (log, total) in product(points, points) if total == e + self._one]
        for first, second in permutations(softplus, 2):
            yield _binding("a, exp(a), log(1 + exp(a)), b, exp(b), log(1 + exp(b))", *first, *second)
