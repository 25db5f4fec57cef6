"""Every trusted fact is evaluated, as written, in ball arithmetic."""

from fractions import Fraction
from itertools import product

import pytest

from lemmacheck.bounds.formula import names, parse
from lemmacheck.verification.harness.balls.ball import precision
from lemmacheck.verification.harness.prover import facts
from lemmacheck.verification.harness.prover.point import Point

SIZES = [Fraction(size) for size in ("1e-9", "1e-3", "0.1", "0.5", "0.9", "1", "1.1", "2", "3", "5", "11", "40")]
GRID = [Fraction(0), *SIZES, *(-size for size in SIZES)]
FACTS = [
    fact
    for value in [*vars(facts).values(), *map(facts.growth, (1, 2, 5))]
    for fact in (value if isinstance(value, tuple) else [value])
    if isinstance(fact, facts.Fact)
]


def violations(fact):
    for conclusions, premise in fact.cases:
        given, show = parse(premise) if premise else (), parse(conclusions)
        symbols = names(*given, *show)
        grid = [number for number in GRID if abs(number) <= 1 or "arccos" not in fact.words]
        for numbers in product(*(SIZES if name == "x" else grid for name in symbols)):
            point = Point(dict(zip(symbols, numbers, strict=True)))
            with precision(3000):
                if all(map(point.truth, given)) and False in map(point.truth, show):
                    yield point


@pytest.mark.parametrize("fact", FACTS, ids=lambda fact: fact.words.partition(":")[0])
def test_fact(fact):
    assert not list(violations(fact))


@pytest.mark.parametrize("statement", ["exp(a) > 1 + a", "exp(a) >= 1 + a + a**2/2", "3*erf(a)**2 <= 3.8*a**2"])
def test_the_grid_catches_a_false_fact(statement):
    assert list(violations(facts.Fact("false", statement)))
